/* The weights with which a frame subdivides a fan at every level. Equal fans share them. */
#ifndef CLUSTESS_FAN_RULES_H
#define CLUSTESS_FAN_RULES_H

#include "base/key_map.h"
#include "kernel/core/rings.h"
#include "neighbourhood.h"

/* Starts zeroed, but for its allocator. */
typedef struct rule_book {
    const clustess_allocator *allocator;
    ARRAY(spoke_rule) rules;
    ARRAY(fan_record) known;
    key_map numbers;
    byte_array key;
} rule_book;

/* Sets the record's rules, and all that follows its `first_source`. `shape` has one fan, at
 * `level`, and is spoiled. The fan gets `least_rings` even if it is regular before. False when
 * memory runs out. */
bool ct_find_fan_rules(rule_book *book, neighbourhood *shape, uint32_t level, uint32_t least_rings,
                       fan_record *record);
/* Releases all but the rules. */
void ct_close_rule_book(rule_book *book);

#endif
