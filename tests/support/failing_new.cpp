#include "failing_new.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>

namespace {

thread_local ledger *current;
std::array<void *, 1024> blocks;

void release(void *memory) {
    if (current && memory) {
        auto *found = std::find(blocks.begin(), blocks.end(), memory);
        if (found != blocks.end()) {
            *found = nullptr;
            current->live--;
        }
    }
    std::free(memory);
}

} // namespace

void keep_ledger_of_new(ledger *book) {
    for (void *&block : blocks) {
        std::free(block);
        block = nullptr;
    }
    current = book;
}

void *operator new(size_t bytes) {
    void *memory =
        !current || grant_allocation(current) ? std::malloc(std::max<size_t>(bytes, 1)) : nullptr;
    if (!memory)
        throw std::bad_alloc();
    if (current)
        blocks.at(static_cast<size_t>(std::find(blocks.begin(), blocks.end(), nullptr) -
                                      blocks.begin())) = memory;
    return memory;
}

void operator delete(void *memory) noexcept {
    release(memory);
}

void operator delete(void *memory, size_t /*bytes*/) noexcept {
    release(memory);
}
