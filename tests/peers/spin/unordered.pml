/* An unordered network: a sorted array of SLOTS packed messages, so that equal multisets are equal
 * states. (A channel's `??` takes only the first match.) The model defines Word, `short` or `int`,
 * and the inline `receive`, which reads `kind`, `from`, `to` and `payload`. */

#include "faults.pml"

Word network[SLOTS];
byte in_flight;
unsigned drops : 4;
unsigned duplicates : 4;

hidden int word, payload;
hidden byte at, kind, from, to;

#define KIND(slot) (network[slot] & 7)
#define TO(slot) (network[slot] >> 3 & 7)
/* Of several copies, only the first is tried. */
#define DISTINCT(slot) \
    (slot < in_flight && (slot == 0 || network[slot] != network[slot - (slot > 0)]))

inline insert() {
    assert(in_flight < SLOTS);
    at = in_flight;
    do
    :: at > 0 && network[at - 1] > word -> network[at] = network[at - 1]; at--
    :: else -> break
    od;
    network[at] = word;
    in_flight++
}

inline send(what, sender, recipient, content) {
    word = (what) | (recipient) << 3 | (sender) << 6 | (content) << 9;
    insert()
}

inline remove(slot) {
    in_flight--;
    for (at : slot .. in_flight - 1) { network[at] = network[at + 1] };
    network[in_flight] = 0
}

inline take(slot) {
    kind = KIND(slot);
    to = TO(slot);
    from = network[slot] >> 6 & 7;
    payload = network[slot] >> 9;
    remove(slot)
}

#define DELIVER(slot) :: d_step { DISTINCT(slot) && UP(TO(slot)) -> take(slot); receive(); skip }

#if DROPS
#define DROP(slot) \
    :: d_step { DISTINCT(slot) && LEFT(drops, DROPS) -> SPEND(drops, DROPS); remove(slot) }
#else
#define DROP(slot)
#endif

#if DUPLICATES
#define DUPLICATE(slot) \
    :: d_step { DISTINCT(slot) && LEFT(duplicates, DUPLICATES) -> \
        SPEND(duplicates, DUPLICATES); word = network[slot]; insert() }
#else
#define DUPLICATE(slot)
#endif

#define NETWORK TIMES(SLOTS, DELIVER) TIMES(SLOTS, DROP) TIMES(SLOTS, DUPLICATE)
