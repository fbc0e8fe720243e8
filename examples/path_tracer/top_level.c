#include "top_level.h"

static VkAccelerationStructureBuildGeometryInfoKHR
describe_build(const top_level *self, VkAccelerationStructureGeometryKHR *geometry) {
    *geometry = (VkAccelerationStructureGeometryKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances = {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
            .data.deviceAddress = self->instances.address}};
    return (VkAccelerationStructureBuildGeometryInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
        .dstAccelerationStructure = self->handle,
        .geometryCount = 1,
        .pGeometries = geometry,
        .scratchData.deviceAddress = self->scratch.address};
}

top_level create_top_level(const gpu *device, const clustess_instance *instances, uint32_t count) {
    VkDevice handle = device->options.device;
    top_level made = {.instances = create_buffer(
                          device, count * sizeof(VkAccelerationStructureInstanceKHR), true),
                      .instance_count = count};
    for (uint32_t i = 0; i < count; i++) {
        /* The custom index tells the glue, and the hit shader, the tessellation. */
        VkAccelerationStructureInstanceKHR instance = {
            .instanceCustomIndex = instances[i].tessellation & 0xffffff, .mask = 0xff};
        memcpy(&instance.transform, instances[i].object_to_world, sizeof instance.transform);
        ((VkAccelerationStructureInstanceKHR *)made.instances.data)[i] = instance;
    }
    VkAccelerationStructureGeometryKHR geometry;
    const VkAccelerationStructureBuildGeometryInfoKHR build = describe_build(&made, &geometry);
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    EXTENSION(handle, vkGetAccelerationStructureBuildSizesKHR)
    (handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &build, &count, &sizes);
    made.storage = create_buffer(device, sizes.accelerationStructureSize, false);
    made.scratch = create_buffer(device, sizes.buildScratchSize, false);
    const VkAccelerationStructureCreateInfoKHR structure = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = made.storage.handle,
        .size = sizes.accelerationStructureSize,
        .type = build.type};
    VULKAN(EXTENSION(handle, vkCreateAccelerationStructureKHR)(handle, &structure, NULL,
                                                               &made.handle));
    const VkAccelerationStructureDeviceAddressInfoKHR which = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, NULL, made.handle};
    made.address = EXTENSION(handle, vkGetAccelerationStructureDeviceAddressKHR)(handle, &which);
    return made;
}

void destroy_top_level(const gpu *device, const top_level *self) {
    EXTENSION(device->options.device, vkDestroyAccelerationStructureKHR)
    (device->options.device, self->handle, NULL);
    destroy_buffer(device, self->instances);
    destroy_buffer(device, self->storage);
    destroy_buffer(device, self->scratch);
}

void build_top_level(const gpu *device, const top_level *self, VkCommandBuffer commands) {
    VkAccelerationStructureGeometryKHR geometry;
    const VkAccelerationStructureBuildGeometryInfoKHR build = describe_build(self, &geometry);
    const VkAccelerationStructureBuildRangeInfoKHR range = {.primitiveCount = self->instance_count},
                                                   *ranges = &range;
    EXTENSION(device->options.device, vkCmdBuildAccelerationStructuresKHR)
    (commands, 1, &build, &ranges);
    full_barrier(commands);
}
