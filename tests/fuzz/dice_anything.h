#ifndef CLUSTESS_FUZZ_DICE_ANYTHING_H
#define CLUSTESS_FUZZ_DICE_ANYTHING_H

#include "io/host_cage.h"

/* Aborts unless the cage is refused with a message, or gives a watertight frame. `choice` picks the
 * rates and outputs. */
void dice_anything(const host_cage *cage, size_t choice);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
