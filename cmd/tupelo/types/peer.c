#include "peer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../command.h"

/* A peer that has all of its first request and is silent for this long is taken to be buffering. */
static const double buffering_timeout = 0.4;

enum { READ_SIZE = 1 << 16, MAX_ANSWER_BYTES = 1 << 28, DECLARATIONS_FD = 3 };

static void close_descriptor(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* The peer leads its own process group, so that a whole pipeline can be ended. */
static bool spawn(tp_peer *peer, int input, int output, int declarations) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t default_signals;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, declarations, DECLARATIONS_FD);
    sigemptyset(&default_signals);
    sigaddset(&default_signals, SIGPIPE);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &default_signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    char *arguments[] = {"sh", "-c", (char *)peer->script, "sh", (char *)peer->arch, NULL};
    bool is_running =
        !posix_spawn(&peer->process, "/bin/sh", &actions, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return is_running;
}

static bool start(tp_peer *peer) {
    int requests[2] = {-1, -1}, answers[2] = {-1, -1};
    int declarations = memfd_create("declarations", MFD_CLOEXEC);
    ssize_t length = (ssize_t)strlen(peer->declarations);
    signal(SIGPIPE, SIG_IGN);
    bool is_running = pwrite(declarations, peer->declarations, (size_t)length, 0) == length &&
                      !pipe2(requests, O_CLOEXEC) && !pipe2(answers, O_CLOEXEC) &&
                      !fcntl(requests[1], F_SETFL, O_NONBLOCK) &&
                      spawn(peer, requests[0], answers[1], declarations);
    peer->input = requests[1], peer->output = answers[0];
    close_descriptor(&declarations);
    close_descriptor(&requests[0]);
    close_descriptor(&answers[1]);
    if (!is_running) {
        peer->process = 0;
        close_descriptor(&peer->input);
        close_descriptor(&peer->output);
    }
    return is_running;
}

static void stop(tp_peer *peer) {
    if (!peer->process)
        return;
    close_descriptor(&peer->input);
    close_descriptor(&peer->output);
    kill(-peer->process, SIGKILL);
    waitpid(peer->process, NULL, 0);
    peer->process = 0;
}

void tp_peer_close(tp_peer *peer) {
    stop(peer);
    free(peer->answers);
}

/* Adds the complete lines that arrive to *count. False at the end of the output. */
static bool receive(tp_peer *peer, size_t *count) {
    if (peer->capacity - peer->length <= READ_SIZE) {
        size_t capacity = 2 * (peer->capacity + READ_SIZE);
        char *grown = capacity <= MAX_ANSWER_BYTES ? realloc(peer->answers, capacity) : NULL;
        if (!grown)
            return false;
        peer->answers = grown, peer->capacity = capacity;
    }
    ssize_t received = read(peer->output, peer->answers + peer->length, READ_SIZE);
    for (ssize_t i = 0; i < received; i++) {
        char *byte = &peer->answers[peer->length++];
        *count += *byte == '\n';
        *byte = *byte ? *byte : ' ';
    }
    peer->answers[peer->length] = '\0';
    return received > 0;
}

size_t tp_peer_ask(tp_peer *peer, const char *lines, size_t count, double deadline) {
    size_t answered = 0, unsent = strlen(lines);
    peer->length = 0;
    for (bool is_open = peer->process || start(peer); is_open && answered < count;) {
        if (!unsent && peer->behavior == TP_PEER_BUFFERS)
            close_descriptor(&peer->input);
        bool is_probing = !unsent && peer->behavior == TP_PEER_UNTRIED;
        double timeout = fmin(deadline - tp_seconds_now(), is_probing ? buffering_timeout : 60);
        struct pollfd ready[] = {{peer->output, POLLIN, 0},
                                 {unsent ? peer->input : -1, POLLOUT, 0}};
        if (timeout <= 0)
            break;
        if (!poll(ready, 2, (int)ceil(timeout * 1000)) && is_probing)
            peer->behavior = TP_PEER_BUFFERS;
        if (ready[1].revents) {
            ssize_t sent = write(peer->input, lines, unsent);
            sent = sent >= 0 ? sent : errno == EAGAIN ? 0 : (ssize_t)unsent;
            lines += sent, unsent -= (size_t)sent;
        }
        is_open = !ready[0].revents || receive(peer, &answered);
    }
    if (answered == count && peer->behavior == TP_PEER_UNTRIED)
        peer->behavior = TP_PEER_STREAMS;
    if (answered != count || peer->behavior == TP_PEER_BUFFERS)
        stop(peer);
    return answered < count ? answered : count;
}
