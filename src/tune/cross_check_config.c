#include "tune/cross_check_config.h"

#include "space/config.h"

#include <string.h>

enum {
    MOST_LOOKS = 200
};

typedef struct simplest_search {
    const instance *sized;
    const hone_device *device;
    const record_list *tried;
    value_index usual[SPACE_MAX_PARAMETERS];
    size_t looks;
} simplest_search;

/* One that can be 0 or a word is a switch. */
static bool is_tile(const space_parameter *parameter) {
    const char *least = parameter->texts[parameter->order[0]];
    return space_is_numeric(parameter) && least[strspn(least, "0123456789")] == '\0' &&
           *least != '0';
}

static bool is_no_larger(const space_parameter *parameter, value_index index, value_index limit) {
    size_t rank = 0;
    while (parameter->order[rank] != index && parameter->order[rank] != limit) {
        rank++;
    }
    return parameter->order[rank] == index;
}

static bool is_simpler(const simplest_search *search, const value_index *point) {
    const hone_space *space = instance_space(search->sized);
    bool differs = false;
    for (size_t i = 0; i < space_parameter_count(space); i++) {
        const space_parameter *parameter = space_parameter_at(space, i);
        if (point[i] != search->usual[i] &&
            !(is_tile(parameter) && is_no_larger(parameter, point[i], search->usual[i]))) {
            return false;
        }
        differs |= point[i] != search->usual[i];
    }
    hone_config *config = NULL;
    if (!differs || instance_fits(search->sized, point, search->device) != HONE_OK ||
        space_config(space, point, &config) != HONE_OK) {
        return false;
    }
    const size_t index = record_list_find(search->tried, config);
    hone_config_release(config);
    return index == search->tried->count ||
           search->tried->records[index].outcome == HONE_OUTCOME_OK;
}

/* After many refusals it accepts any point, so that the search ends. */
static bool ends_search(const value_index *point, void *context) {
    simplest_search *search = context;
    return ++search->looks > MOST_LOOKS || is_simpler(search, point);
}

hone_config *second_opinion_plainest(const instance *sized, const hone_device *device,
                                     const record_list *tried, const hone_config *usual) {
    hone_space *space = instance_space(sized);
    simplest_search search = {sized, device, tried, .looks = 0};
    value_index point[SPACE_MAX_PARAMETERS];
    if (!space_point(space, usual, search.usual)) {
        return NULL;
    }
    bool differs = false;
    for (size_t i = 0; i < space_parameter_count(space); i++) {
        const space_parameter *parameter = space_parameter_at(space, i);
        point[i] = is_tile(parameter) ? parameter->order[0] : search.usual[i];
        differs |= point[i] != search.usual[i];
    }
    hone_config *config = NULL;
    const bool found = differs && space_nearest(space, ends_search, &search, point) == HONE_OK &&
                       is_simpler(&search, point) && space_config(space, point, &config) == HONE_OK;
    return found ? config : NULL;
}

const hone_config *second_opinion_most_different(const record_list *tried,
                                                 const hone_config *usual) {
    const hone_config *chosen = NULL;
    size_t most = 0;
    for (size_t i = 0; i < tried->count; i++) {
        const hone_config *config = tried->configs[i];
        size_t different = 0;
        for (size_t p = 0;
             tried->records[i].outcome == HONE_OUTCOME_OK && p < hone_config_count(config); p++) {
            const char *name = hone_config_name(config, p);
            const char *theirs = hone_config_value(usual, name);
            different += !theirs || strcmp(hone_config_value(config, name), theirs) != 0;
        }
        chosen = different > most ? config : chosen;
        most = different > most ? different : most;
    }
    return chosen;
}
