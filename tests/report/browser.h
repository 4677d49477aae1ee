/* Headless Chromium, driven through its DevTools protocol on a pair of pipes. */
#ifndef REPORT_BROWSER_H
#define REPORT_BROWSER_H

#include "support/support.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct browser {
    pid_t process;
    FILE *commands, *replies;
    json_t *session, *reply;
    json_int_t serial;
    size_t loads, requests; /* the events so far */
} browser;

static inline void browser_receive(browser *tab) {
    char *message = NULL;
    size_t capacity = 0;
    assert_true(getdelim(&message, &capacity, '\0', tab->replies) > 0);
    json_decref(tab->reply);
    tab->reply = json_loads(message, 0, NULL);
    free(message);
    const char *event = json_string_value(json_object_get(tab->reply, "method"));
    event = event ? event : "";
    tab->loads += strcmp(event, "Page.loadEventFired") == 0;
    tab->requests += strcmp(event, "Network.requestWillBeSent") == 0;
    assert_string_not_equal(event, "Page.javascriptDialogOpening");
}

/* Takes over the parameters. The result is valid until the next call. */
static inline json_t *browser_call(browser *tab, const char *method, json_t *parameters) {
    json_t *command = json_pack("{sIssso*sO*}", "id", ++tab->serial, "method", method, "params",
                                parameters, "sessionId", tab->session);
    assert_int_equal(json_dumpf(command, tab->commands, 0), 0);
    json_decref(command);
    fputc('\0', tab->commands);
    assert_int_equal(fflush(tab->commands), 0);
    do {
        browser_receive(tab);
    } while (json_integer_value(json_object_get(tab->reply, "id")) != tab->serial);
    return json_at(tab->reply, "result");
}

/* Gives posix_spawnp's error. The browser can resolve no host, so it stays offline. */
static inline int browser_spawn(browser *tab) {
    char *words[] = {"chromium",
                     "--headless",
                     "--no-sandbox",
                     "--disable-gpu",
                     "--disable-dev-shm-usage",
                     "--disable-background-networking",
                     "--disable-component-update",
                     "--no-proxy-server",
                     "--host-resolver-rules=MAP * ~NOTFOUND",
                     "--user-data-dir=profile",
                     "--remote-debugging-pipe",
                     "about:blank",
                     NULL};
    int inward[2];
    int outward[2];
    assert_true(pipe2(inward, O_CLOEXEC) == 0 && pipe2(outward, O_CLOEXEC) == 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, inward[0], 3);
    posix_spawn_file_actions_adddup2(&actions, outward[1], 4);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "browser.log", O_WRONLY | O_CREAT,
                                     0600);
    const int error = posix_spawnp(&tab->process, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(inward[0]);
    close(outward[1]);
    tab->commands = fdopen(inward[1], "w");
    tab->replies = fdopen(outward[0], "r");
    return error;
}

static inline void browser_open_tab(browser *tab) {
    json_t *made =
        browser_call(tab, "Target.createTarget", json_pack("{ss}", "url", "about:blank"));
    json_t *attached =
        browser_call(tab, "Target.attachToTarget",
                     json_pack("{sOsb}", "targetId", json_at(made, "targetId"), "flatten", true));
    tab->session = json_incref(json_at(attached, "sessionId"));
    browser_call(tab, "Page.enable", NULL);
    browser_call(tab, "Network.enable", NULL);
}

static inline void browser_visit(browser *tab, const char *path) {
    char *absolute = realpath(path, NULL);
    assert_non_null(absolute);
    tab->requests = 0;
    browser_call(tab, "Page.navigate", json_pack("{ss+}", "url", "file://", absolute));
    free(absolute);
    for (const size_t before = tab->loads; tab->loads == before;) {
        browser_receive(tab);
    }
}

/* The browser ends when its pipe closes. */
static inline void browser_close(browser *tab) {
    fclose(tab->commands);
    while (fgetc(tab->replies) != EOF) {
    }
    fclose(tab->replies);
    if (tab->process > 0) {
        waitpid(tab->process, NULL, 0);
    }
    json_decref(tab->session);
    json_decref(tab->reply);
    *tab = (browser){0};
}

#endif
