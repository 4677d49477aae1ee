/* A space with as many parameters and values as the limits allow. */
#include "support/support.h"

#include "search/features.h"

#include <hone/search.h>
#include <stdio.h>

static hone_space *create_widest(void) {
    hone_space *space = NULL;
    assert_ok(hone_space_create(&space));
    for (size_t i = 0; i < SPACE_MAX_PARAMETERS; i++) {
        char name[24];
        snprintf(name, sizeof name, "p%zu", i);
        assert_ok(hone_space_add_parameter(space, name, "range(1, 65536)"));
    }
    return space;
}

static void the_widest_space_is_searched_with_one_set_of_tables(void **state) {
    (void)state;
    hone_space *space = create_widest();
    static search_domain domain;
    static feature_set all;
    assert_ok(domain_open(&domain, space));
    assert_ok(features_create(&domain, &all));
    assert_ptr_equal(domain.axes[0].numbers, domain.axes[SPACE_MAX_PARAMETERS - 1].numbers);
    assert_int_equal(all.count, FEATURES_MOST);
    for (size_t i = 0; i < all.count; i++) {
        assert_int_equal(all.items[i].parameter, i / 4);
        assert_ptr_equal(all.items[i].levels, all.items[i % 4].levels);
    }
    domain_close(&domain);

    hone_search *search = NULL;
    assert_ok(hone_search_create(space, &search));
    for (int i = 0; i < 10; i++) {
        hone_config *config = NULL;
        assert_ok(hone_search_ask(search, &config));
        assert_non_null(config);
        assert_ok(hone_search_tell(search, config, 10 - i));
        hone_config_release(config);
    }
    hone_search_release(search);
    hone_space_release(space);
}

static void a_space_that_is_slow_to_sample_is_walked(void **state) {
    (void)state;
    hone_space *space = create_widest();
    for (size_t i = 1; i < SPACE_MAX_PARAMETERS; i++) {
        char condition[64];
        snprintf(condition, sizeof condition, "p%zu <= p%zu", i - 1, i);
        assert_ok(hone_space_add_condition(space, condition));
    }
    static search_domain domain;
    assert_ok(domain_open(&domain, space));
    assert_true(domain.sampling_is_slow);
    observations past = {.points.width = domain.width};
    for (size_t i = 1; i <= 10; i++) {
        value_index point[SPACE_MAX_PARAMETERS];
        bool found = false;
        assert_ok(domain_draw(&domain, &past, point, &found));
        assert_true(found && domain_valid(&domain, point));
        assert_ok(observations_ask(&past, point));
        assert_int_equal(past.points.count, i);
    }
    observations_free(&past);
    domain_close(&domain);
    hone_space_release(space);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_widest_space_is_searched_with_one_set_of_tables),
        cmocka_unit_test(a_space_that_is_slow_to_sample_is_walked),
    };
    return RUN_TESTS(tests);
}
