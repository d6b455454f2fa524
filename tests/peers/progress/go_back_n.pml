/* go_back_n.mph, for up to 15 messages. A queue is an integer with two bits for each, the head lowest.
 *
 * Fairness is Spin's weak fairness of processes. There is one for `Transmit`, one for the timer and one
 * for the deliveries from each queue. The last three stay enabled until they happen, so strong fairness
 * would add nothing. Drops stop once the claim has guessed that the cycle is near. */

#include "../spin/times.pml"

#define WINDOW 3

int frames, acks;
byte frame_count, ack_count, oldest, sent, awaited;
bit faults_have_stopped;
unsigned stuck_at : 2;
hidden int head;

#define AT(queue, i) (queue >> 2 * (i) & 3)
#define PUSH(queue, count, number) queue = queue | (number) << 2 * count; count++
#define POP(queue, count) head = queue & 3; queue = queue >> 2; count--

active proctype transmit() {
    do
    :: d_step { sent < WINDOW && frame_count + ack_count < SIZE ->
        PUSH(frames, frame_count, (oldest + sent) & 3); sent++ }
    od
}

active proctype timer() {
    do
    :: d_step { sent = 0 }
    od
}

active proctype forward() {
    do
    :: d_step { frame_count > 0 -> POP(frames, frame_count);
        if
        :: head == awaited -> awaited = (awaited + 1) & 3; PUSH(acks, ack_count, awaited)
        :: head != awaited && FIXED -> PUSH(acks, ack_count, awaited)
        :: else
        fi }
    od
}

active proctype backward() {
    do
    :: d_step { ack_count > 0 -> POP(acks, ack_count);
        sent = (sent > ((head - oldest) & 3) -> sent - ((head - oldest) & 3) : 0); oldest = head }
    od
}

/* Of like neighbours, only the first is dropped. */
#define DROP(queue, count, i) \
    :: d_step { i < count && !faults_have_stopped && \
            (i == 0 || AT(queue, i) != AT(queue, i - (i > 0))) -> \
        queue = queue & ((1 << 2 * i) - 1) | queue >> 2 * (i + 1) << 2 * i; count-- }
#define DROPS(i) DROP(frames, frame_count, i) DROP(acks, ack_count, i)

active proctype faults() {
    do
    TIMES(SIZE, DROPS)
    od
}

never {
    do
    :: atomic { stuck_at = oldest; faults_have_stopped = 1 }; break
    :: true
    od;
accept:
    do
    :: oldest == stuck_at
    od
}
