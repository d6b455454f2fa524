/* drat-trim as cadical-sys ships it, with cheaper stand-ins for a few library calls. They pay for
   most of what writing LRAT costs. The build script puts in `read_literal` and `clause_room`.
   None of this is trusted. */

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

/* It sorts only integers, and mostly short clauses. */
static inline void sort_integers(int *items, size_t count,
                                 int (*order)(const void *, const void *)) {
  if (count > 48) {
    qsort(items, count, sizeof *items, order);
    return;
  }
  for (size_t next = 1; next < count; next++) {
    int item = items[next];
    size_t place = next;
    for (; place > 0 && order(&items[place - 1], &item) > 0; place--)
      items[place] = items[place - 1];
    items[place] = item;
  }
}

/* Reads a literal and the one blank after it, which is all that Murphy writes in a formula. */
static int read_literal(FILE *file, int *literal) {
  int byte = getc_unlocked(file), sign = 1, magnitude = 0;
  if (byte == EOF)
    return EOF;
  if (byte == '-')
    sign = -1, byte = getc_unlocked(file);
  for (; byte >= '0' && byte <= '9'; byte = getc_unlocked(file))
    magnitude = 10 * magnitude + (byte - '0');
  *literal = sign * magnitude;
  return 1;
}

/* For each lemma it allocates room for the longest clause, and never frees it. */
static void *clause_room(size_t size) {
  static void *room;
  return room ? room : (room = malloc(size));
}

#define qsort(items, count, size, order) sort_integers(items, count, order)
#define fputc putc_unlocked
/* Murphy keeps the time itself. */
#define gettimeofday(time, zone) memset(time, 0, sizeof(struct timeval))

/* These names are too plain to share with whatever else a program links. */
#define main murphy_drat_trim
#define init murphy_drat_init
#define parse murphy_drat_parse
#define verify murphy_drat_verify
#define compare murphy_drat_compare
#define analyze murphy_drat_analyze
#define propagate murphy_drat_propagate

#include "drat-trim-edited.c"
