/* Who owns a descriptor after an import. On the CPU, a stand-in takes the place of a driver. */
#include "api/context.h"

#include "rig.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    SEARCHED_DESCRIPTORS = 1024
};

static bool is_open(int64_t descriptor) {
    return fcntl((int)descriptor, F_GETFD) >= 0;
}

static int count_open(void) {
    int count = 0;
    for (int i = 0; i < SEARCHED_DESCRIPTORS; i++)
        count += is_open(i);
    return count;
}

/* Like CUDA, it takes the descriptor first, and may then fail to map the memory. */
static clustess_status take_and_map(const backend_device *device,
                                    const clustess_shared_handle *handle, imported_object *object,
                                    clustess_error *error) {
    (void)device, (void)object, (void)error;
    assert_int_equal(close((int)handle->value), 0);
    return handle->bytes ? CLUSTESS_OK : CLUSTESS_DEVICE_ERROR;
}

static void release_nothing(const backend_device *device, const imported_object *object) {
    (void)device, (void)object;
}

static rig open_sharing_rig(void) {
    static const sharing_calls stand_in = {take_and_map, take_and_map, release_nothing, NULL, NULL};
    const rig self = open_rig();
    if (backend_under_test == CLUSTESS_BACKEND_CPU)
        self.context->device.sharing = &stand_in;
    return self;
}

static clustess_status import(const rig *self, const clustess_shared_handle *handle,
                              bool is_memory) {
    clustess_import *made = NULL;
    void *data = NULL;
    const clustess_status status =
        is_memory ? clustess_import_memory(self->context, handle, &made, &data, &last_error)
                  : clustess_import_semaphore(self->context, handle, &made, &last_error);
    clustess_import_destroy(made);
    return status;
}

TEST(a_failed_import_leaves_the_descriptor_to_the_caller) {
    rig self = open_sharing_rig();
    for (int is_memory = 0; is_memory < 2; is_memory++) {
        const int before = count_open();
        clustess_shared_handle handle = clustess_shared_handle_defaults();
        handle.value = open("/dev/null", O_RDONLY);
        ASSERT_REFUSED(import(&self, &handle, is_memory), CLUSTESS_DEVICE_ERROR, "");
        assert_int_equal(close((int)handle.value), 0);
        assert_int_equal(count_open(), before);
        ASSERT_REFUSED(import(&self, &handle, is_memory), CLUSTESS_INVALID_ARGUMENT,
                       "no open descriptor");
    }
    close_rig(&self);
}

/* The Vulkan tests import real memory into CUDA. */
TEST(a_successful_import_takes_the_descriptor) {
    if (backend_under_test != CLUSTESS_BACKEND_CPU)
        skip();
    rig self = open_sharing_rig();
    const int before = count_open();
    clustess_shared_handle handle = clustess_shared_handle_defaults();
    handle.value = open("/dev/null", O_RDONLY);
    handle.bytes = 16;
    ASSERT_OK(import(&self, &handle, true));
    assert_int_equal(count_open(), before);
    close_rig(&self);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_import_leaves_the_descriptor_to_the_caller),
        cmocka_unit_test(a_successful_import_takes_the_descriptor),
    };
    return cmocka_run_group_tests_name("import", tests, NULL, NULL);
}
