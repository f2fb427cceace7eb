/* Another program that answers questions about types, a line for a line. */
#ifndef TP_CMD_TYPES_PEER_H
#define TP_CMD_TYPES_PEER_H

#include <stddef.h>
#include <sys/types.h>

/* Set the first three members, and zero the rest. */
typedef struct tp_peer {
    const char *script; /* shell text; $1 is `arch` */
    const char *arch;
    const char *declarations; /* what it reads from descriptor 3 */

    pid_t process; /* zero if it is not running */
    int input, output;
    enum { TP_PEER_UNTRIED, TP_PEER_STREAMS, TP_PEER_BUFFERS } behavior;
    char *answers; /* to the last request, terminated */
    size_t length, capacity;
} tp_peer;

/* Sends `count` lines, and returns how many were answered before the peer ended or the deadline
 * passed. The peer keeps running, unless it only answers at the end of its input. */
size_t tp_peer_ask(tp_peer *peer, const char *lines, size_t count, double deadline);

/* Ends the peer and whatever it has started. */
void tp_peer_close(tp_peer *peer);

#endif
