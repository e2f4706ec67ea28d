/* All functions of one precision and width. Each file may use those before it. */

#include "number_parts.cl"
#include "exponentials.cl"
#include "logarithms.cl"
#if DIGITS == 24
#include "float_powers.cl"
#else
#include "double_powers.cl"
#endif
#include "roots.cl"
#include "remainders.cl"
#include "trigonometry.cl"
#include "inverse_trigonometry.cl"
#include "error_functions.cl"
#include "gamma_functions.cl"

#undef real
#undef REAL
#undef BITS
#undef MASK
#undef DIGITS
#undef BIAS
