/* Go cannot say const, so the exported functions take these, and the compiler checks them against spdkit.h. */
#include <stdlib.h>

#include "spdkit.h"

typedef const char text;
typedef const void memory;
typedef const double numbers;
typedef const int64_t integers;
typedef const spdkit_matrices matrices;
typedef const spdkit_sets sets;
typedef const spdkit_vectors vectors;
typedef const spdkit_items items;
