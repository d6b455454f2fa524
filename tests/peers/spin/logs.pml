/* Vectors of two-bit fields, the first lowest. A log is one of up to three entries from 1 to 3. */

#define GET(vector, i) ((vector) >> 2 * (i) & 3)
#define PUT(vector, i, value) vector = vector & ~(3 << 2 * (i)) | (value) << 2 * (i)
#define LENGTH(log) ((log > 0) + (log > 3) + (log > 15))
#define PREFIX(log, n) ((log) & (BIT(2 * (n)) - 1))
#define IS_PREFIX(part, whole) (PREFIX(whole, LENGTH(part)) == part)
