/* Includes the file that EACH_WIDTH_OF names once for scalars, and once for each width of vector. */

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
#define HALF PASTE(half, WIDTH)
#define FLOAT PASTE(float, WIDTH)
#define DOUBLE PASTE(double, WIDTH)
#define INT PASTE(int, WIDTH)
#define SHORT PASTE(short, WIDTH)

#define WIDTH
#define TO(type, x) ((type)(x))
#define HALF_MASK int
#include EACH_WIDTH_OF
#undef WIDTH
#undef TO
#undef HALF_MASK

#define TO(type, x) __builtin_convertvector((x), type)
#define HALF_MASK SHORT
#define WIDTH 2
#include EACH_WIDTH_OF
#undef WIDTH
#define WIDTH 3
#include EACH_WIDTH_OF
#undef WIDTH
#define WIDTH 4
#include EACH_WIDTH_OF
#undef WIDTH
#define WIDTH 8
#include EACH_WIDTH_OF
#undef WIDTH
#define WIDTH 16
#include EACH_WIDTH_OF
