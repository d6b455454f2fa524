/* A network that is a set and only grows: a sorted array of SLOTS packed messages. It is used as
 * unordered.pml is. */

#include "faults.pml"

Word network[SLOTS];
byte in_flight;

hidden int word, payload;
hidden byte at, gap, picked, kind, from, to;

/* No bound on messages disables an event. */
#define HAS_ROOM(count) true

inline send(what, sender, recipient, content) {
    word = (what) | (recipient) << 3 | (sender) << 6 | (content) << 9;
    at = in_flight;
    do
    :: at > 0 && network[at - 1] > word -> at--
    :: else -> break
    od;
    if
    :: at > 0 && network[at - 1] == word
    :: else ->
        assert(in_flight < SLOTS);
        gap = in_flight;
        do
        :: gap > at -> network[gap] = network[gap - 1]; gap--
        :: else -> break
        od;
        network[at] = word;
        in_flight++
    fi
}

inline read_picked() {
    kind = network[picked] & 7;
    to = network[picked] >> 3 & 7;
    from = network[picked] >> 6 & 7;
    payload = network[picked] >> 9
}

/* The slots share one copy of the handlers. Spin stores no state inside the `atomic`. */
#define PICK(slot) :: slot < in_flight && UP(network[slot] >> 3 & 7) -> picked = slot
#define NETWORK :: atomic { if TIMES(SLOTS, PICK) fi; d_step { read_picked(); receive(); skip } }
