/* philosophers.mph. Link i joins philosopher i, at its end 0, to the next, at its end 1.
 *
 * Fairness is Spin's weak fairness of processes. A philosopher's process has `Eat` and `Finish`, which
 * take turns. A link's has its deliveries, of which at most one is enabled, and stays so until it
 * happens. `Hunger` need never happen, so its process may also idle. */

#include "../spin/times.pml"

#define THINKING 0
#define HUNGRY 1
#define EATING 2

/* A fork or a token is at an end, or is on its way to one. */
#define TOWARDS(end) (2 + (end))
#define LEFT(i) (((i) + SIZE - 1) % SIZE)

byte phase[SIZE];
/* These are stored relative to the start, at which the last link has its fork at end 1. */
byte forks[SIZE], tokens[SIZE];
byte clean[SIZE];
hidden byte seat, idle;

#define FORK(link) (forks[link] ^ ((link) == SIZE - 1))
#define TOKEN(link) (tokens[link] ^ ((link) != SIZE - 1))
#define SET_FORK(link, place) forks[link] = (place) ^ ((link) == SIZE - 1)
#define SET_TOKEN(link, place) tokens[link] = (place) ^ ((link) != SIZE - 1)

inline settle(who, link, end) {
    if
    :: phase[who] != EATING && TOKEN(link) == end ->
        if
        :: FORK(link) == end && (!clean[link] || !FIXED) ->
            SET_FORK(link, TOWARDS(1 - end)); clean[link] = 1
        :: else
        fi;
        if
        :: phase[who] == HUNGRY && FORK(link) != end -> SET_TOKEN(link, TOWARDS(1 - end))
        :: else
        fi
    :: else
    fi
}

#define SETTLE(who) settle(who, LEFT(who), 1); settle(who, who, 0); skip

active [SIZE] proctype philosopher() {
    do
    :: d_step { phase[_pid] == HUNGRY && FORK(_pid) == 0 && FORK(LEFT(_pid)) == 1 ->
        phase[_pid] = EATING; clean[_pid] = 0; clean[LEFT(_pid)] = 0 }
    :: d_step { phase[_pid] == EATING -> phase[_pid] = THINKING; SETTLE(_pid) }
    od
}

#define LINK (_pid - SIZE)

active [SIZE] proctype channel() {
    do
    :: d_step { FORK(LINK) >= 2 -> forks[LINK] = forks[LINK] - 2 }
    :: d_step { FORK(LINK) < 2 && TOKEN(LINK) >= 2 -> tokens[LINK] = tokens[LINK] - 2;
        seat = (LINK + TOKEN(LINK)) % SIZE; SETTLE(seat) }
    od
}

#define HUNGER(i) :: d_step { phase[i] == THINKING -> phase[i] = HUNGRY; SETTLE(i) }

active proctype appetite() {
    do
    :: d_step { idle = 0 }
    TIMES(SIZE, HUNGER)
    od
}

/* Only eating ends hunger. */
never {
    do
    :: phase[0] == HUNGRY -> break
    :: true
    od;
accept:
    do
    :: phase[0] == HUNGRY
    od
}
