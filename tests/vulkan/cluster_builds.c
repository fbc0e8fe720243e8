/* The extension's builds, at the tightest limits and widest alignments that it allows a device.
 * Numbers in the rules are those of the specification's valid-usage statements. */
#include "stand_in.h"

#include <stdlib.h>

#define OP(name) VK_CLUSTER_ACCELERATION_STRUCTURE_OP_##name##_NV

enum {
    INPUT = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR,
    STORAGE = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
    STRUCTURES = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR,
    MOST_IN_CLUSTER = 256,
    MOST_GEOMETRY_INDEX = (1 << 24) - 1,
    KIND_MARK = 0x5eed0000
};

/* A template is this and its indices; a CLAS has its vertices between; a BLAS has references. */
typedef struct structure {
    uint32_t kind; /* KIND_MARK plus the operation that made it */
    uint32_t cluster_id, geometry_index, vertex_format;
    uint32_t triangle_count, vertex_count, reference_count;
    uint16_t truncated_bits, geometry_flags;
    uint32_t serial, checksum; /* of a CLAS: which instantiation made it, and of its bytes */
} structure;

typedef struct reference {
    VkDeviceAddress address;
    uint64_t serial;
} reference;

typedef struct address_range {
    VkDeviceAddress start, end;
} address_range;

typedef struct build {
    const cluster_commands *commands;
    VkAccelerationStructureBuildSizesInfoKHR sizes;
    uint32_t index;
    uint64_t triangles, vertices, references, implicit_bytes;
    LIST(address_range) destinations;
} build;

static VkDeviceSize alignment_of(VkClusterAccelerationStructureOpTypeNV type) {
    return type == OP(TYPE_BUILD_CLUSTERS_BOTTOM_LEVEL)       ? 256
           : type == OP(TYPE_BUILD_TRIANGLE_CLUSTER_TEMPLATE) ? 32
                                                              : 128;
}

static VkDeviceSize payload_bytes(uint32_t type, uint64_t triangles, uint64_t vertices,
                                  uint64_t references) {
    return 3 * triangles + sizeof(reference) * references +
           (type == OP(TYPE_INSTANTIATE_TRIANGLE_CLUSTER) ? sizeof(point) * vertices : 0);
}

void get_cluster_build_sizes(VkDevice device,
                             const VkClusterAccelerationStructureInputInfoNV *input,
                             VkAccelerationStructureBuildSizesInfoKHR *sizes) {
    (void)device;
    const VkClusterAccelerationStructureTriangleClusterInputNV *clusters =
        input->opInput.pTriangleClusters;
    const uint64_t count = input->maxAccelerationStructureCount;
    sizes->buildScratchSize = 1000 + 24 * count;
    sizes->accelerationStructureSize =
        count * (sizeof(structure) + alignment_of(input->opType)) +
        (input->opType == OP(TYPE_BUILD_CLUSTERS_BOTTOM_LEVEL)
             ? payload_bytes(input->opType, 0, 0,
                             input->opInput.pClustersBottomLevel->maxTotalClusterCount)
             : payload_bytes(input->opType, clusters->maxTotalTriangleCount,
                             clusters->maxTotalVertexCount, 0));
}

static void *element_of(const build *self, VkStridedDeviceAddressRegionKHR array,
                        VkDeviceSize bytes, VkBufferUsageFlags usage, bool writes) {
    if (!RULE(array.stride >= bytes && array.deviceAddress % 4 == 0,
              "an array's stride or alignment is too small") ||
        !RULE(self->index * array.stride + bytes <= array.size, "10454: the count passes an array"))
        return NULL;
    return device_bytes(array.deviceAddress + self->index * array.stride, bytes, usage, writes);
}

static bool read_record(const build *self, void *record, VkDeviceSize bytes) {
    VkStridedDeviceAddressRegionKHR records = self->commands->srcInfosArray;
    records.stride = records.stride ? records.stride : bytes;
    const void *found = element_of(self, records, bytes, INPUT, false);
    return found && memcpy(record, found, bytes);
}

static const structure *find_structure(VkDeviceAddress address, uint32_t type) {
    const structure *found = RULE(address % alignment_of(type) == 0, "a reference is not aligned")
                                 ? device_bytes(address, sizeof *found, STRUCTURES, false)
                                 : NULL;
    return found && RULE(found->kind == KIND_MARK + type,
                         "a reference is to no structure of its kind")
               ? found
               : NULL;
}

/* Gives the room after the header, or none if the build only computes sizes. */
static bool place_structure(build *self, structure header, uint8_t **payload) {
    const cluster_commands *commands = self->commands;
    const uint32_t type = commands->input.opType, mode = commands->input.opMode;
    const VkDeviceSize bytes = sizeof header + payload_bytes(type, header.triangle_count,
                                                             header.vertex_count,
                                                             header.reference_count),
                       alignment = alignment_of(type);
    if (commands->dstSizesArray.deviceAddress || mode == OP(MODE_COMPUTE_SIZES)) {
        uint32_t *size = element_of(self, commands->dstSizesArray, sizeof *size, STORAGE, true);
        if (!size || !RULE(mode != OP(MODE_EXPLICIT_DESTINATIONS) || *size >= bytes,
                           "12314: a destination is too small"))
            return false;
        *size = (uint32_t)bytes;
    }
    if (mode == OP(MODE_COMPUTE_SIZES))
        return true;
    VkDeviceAddress *address =
        element_of(self, commands->dstAddressesArray, sizeof *address, STORAGE | STRUCTURES, true);
    if (!address)
        return false;
    if (mode == OP(MODE_IMPLICIT_DESTINATIONS)) {
        *address = commands->dstImplicitData + self->implicit_bytes;
        self->implicit_bytes += (bytes + alignment - 1) / alignment * alignment;
    }
    APPEND(self->destinations, (address_range){*address, *address + bytes});
    if (!RULE(*address % alignment == 0, "12316: a destination is not aligned") ||
        !RULE(*address + bytes <= commands->scratchData ||
                  *address >= commands->scratchData + self->sizes.buildScratchSize,
              "12302: a destination is in the scratch memory"))
        return false;
    structure *placed = device_bytes(*address, bytes, STRUCTURES, true);
    if (!placed)
        return false;
    header.kind = KIND_MARK + type;
    *placed = header;
    *payload = (uint8_t *)(placed + 1);
    return true;
}

static bool admit_cluster(build *self, const structure *cluster) {
    const VkClusterAccelerationStructureTriangleClusterInputNV *most =
        self->commands->input.opInput.pTriangleClusters;
    self->triangles += cluster->triangle_count;
    self->vertices += cluster->vertex_count;
    return RULE(cluster->cluster_id != UINT32_MAX, "10497: a cluster id is 0xffffffff") &&
           RULE(cluster->triangle_count && cluster->triangle_count <= MOST_IN_CLUSTER &&
                    cluster->triangle_count <= most->maxClusterTriangleCount,
                "10498: a triangle count") &&
           RULE(cluster->vertex_count && cluster->vertex_count <= MOST_IN_CLUSTER &&
                    cluster->vertex_count <= most->maxClusterVertexCount,
                "10499: a vertex count") &&
           RULE(cluster->geometry_index < MOST_GEOMETRY_INDEX &&
                    cluster->geometry_index <= most->maxGeometryIndexValue,
                "10505, 10510: a geometry index") &&
           RULE(cluster->vertex_format == most->vertexFormat &&
                    most->vertexFormat == VK_FORMAT_R32G32B32_SFLOAT,
                "10508: the vertex format") &&
           RULE(self->triangles <= most->maxTotalTriangleCount &&
                    self->vertices <= most->maxTotalVertexCount,
                "the clusters pass their declared totals");
}

static bool is_index_type(uint32_t type) {
    return type == 1 || type == 2 || type == 4;
}

/* The specification lets a template go without, but a driver then has nothing to shape it by. */
static bool
has_typical_positions(const VkClusterAccelerationStructureBuildTriangleClusterTemplateInfoNV *info,
                      const uint8_t *indices) {
    const point *at =
        RULE(info->vertexBuffer && info->vertexBufferStride == sizeof *at,
             "a template has no positions")
            ? device_bytes(info->vertexBuffer, info->vertexCount * sizeof *at, INPUT, false)
            : NULL;
    bool ok = at;
    for (uint32_t i = 0; ok && i < info->triangleCount; i++, indices += 3) {
        const point first = point_difference(at[indices[1]], at[indices[0]]),
                    second = point_difference(at[indices[2]], at[indices[0]]);
        ok = RULE(first.x * second.y - first.y * second.x == 1,
                  "a template's triangle is not half a square");
    }
    return ok;
}

static bool build_template(build *self) {
    const VkClusterAccelerationStructureTriangleClusterInputNV *most =
        self->commands->input.opInput.pTriangleClusters;
    VkClusterAccelerationStructureBuildTriangleClusterTemplateInfoNV info;
    if (!read_record(self, &info, sizeof info))
        return false;
    const structure header = {0,
                              info.clusterID,
                              info.baseGeometryIndexAndGeometryFlags.geometryIndex,
                              most->vertexFormat,
                              info.triangleCount,
                              info.vertexCount,
                              0,
                              info.positionTruncateBitCount,
                              info.baseGeometryIndexAndGeometryFlags.geometryFlags,
                              0,
                              0};
    uint8_t *payload = NULL;
    if (!admit_cluster(self, &header) ||
        !RULE(is_index_type(info.indexType), "10500: an index type") ||
        !RULE(is_index_type(info.opacityMicromapIndexType), "10501: a micromap index type") ||
        !RULE(info.positionTruncateBitCount >= most->minPositionTruncateBitCount &&
                  info.positionTruncateBitCount <= 32,
              "10502: a truncation") ||
        !RULE(info.indexBufferStride && info.indexBufferStride % info.indexType == 0,
              "10503: an index stride") ||
        !RULE(info.vertexBufferStride && info.vertexBufferStride % sizeof(float) == 0,
              "10504: a vertex stride") ||
        !RULE(info.instantiationBoundingBoxLimit % 32 == 0, "10506: bounds are not aligned") ||
        !place_structure(self, header, &payload))
        return false;
    for (uint64_t i = 0; payload && i < (uint64_t)3 * header.triangle_count; i++) {
        const void *found = device_bytes(info.indexBuffer + i * info.indexBufferStride,
                                         info.indexType, INPUT, false);
        uint32_t index = 0;
        if (!found || !memcpy(&index, found, info.indexType) ||
            !RULE(index < header.vertex_count, "an index passes its vertices"))
            return false;
        payload[i] = (uint8_t)index;
    }
    stand_in.template_flags = self->commands->input.flags;
    return !payload || has_typical_positions(&info, payload);
}

static uint32_t checksum_of(const structure *clas) {
    const uint8_t *payload = (const uint8_t *)(clas + 1);
    uint32_t sum = clas->serial;
    for (size_t i = payload_bytes(OP(TYPE_INSTANTIATE_TRIANGLE_CLUSTER), clas->triangle_count,
                                  clas->vertex_count, 0);
         i--;)
        sum = sum * 1000003 + payload[i];
    return sum;
}

static const structure *find_clas(VkDeviceAddress address) {
    const structure *found = find_structure(address, OP(TYPE_INSTANTIATE_TRIANGLE_CLUSTER));
    return found && RULE(found->checksum == checksum_of(found), "a CLAS is overwritten") ? found
                                                                                         : NULL;
}

static bool instantiate(build *self) {
    VkClusterAccelerationStructureInstantiateClusterInfoNV info;
    const structure *pattern =
        read_record(self, &info, sizeof info)
            ? find_structure(info.clusterTemplateAddress, OP(TYPE_BUILD_TRIANGLE_CLUSTER_TEMPLATE))
            : NULL;
    if (!pattern)
        return false;
    structure header = *pattern;
    header.cluster_id += info.clusterIdOffset;
    header.geometry_index += info.geometryIndexOffset;
    uint8_t *payload = NULL;
    if (!RULE(!info.reserved, "10509: reserved bits are set") || !admit_cluster(self, &header) ||
        !place_structure(self, header, &payload))
        return false;
    if (!payload)
        return true;
    structure *made = (structure *)payload - 1;
    const uint64_t stride = (uint32_t)info.vertexBuffer.strideInBytes;
    if (!RULE(info.vertexBuffer.startAddress, "10507: there are no vertices") ||
        !RULE((info.vertexBuffer.startAddress | stride) % sizeof(float) == 0,
              "10495: a vertex stride"))
        return false;
    for (uint64_t i = 0; i < header.vertex_count; i++, payload += sizeof(point)) {
        const void *vertex =
            device_bytes(info.vertexBuffer.startAddress + i * stride, sizeof(point), INPUT, false);
        if (!vertex)
            return false;
        uint32_t bits[3];
        memcpy(bits, vertex, sizeof bits);
        for (int axis = 0; axis < 3; axis++) {
            if (!RULE(~bits[axis] & 0x7f800000, "a vertex is not finite"))
                return false;
            bits[axis] &= (uint32_t)(UINT64_MAX << header.truncated_bits);
        }
        memcpy(payload, bits, sizeof bits);
    }
    memcpy(payload, pattern + 1, (size_t)3 * header.triangle_count);
    stand_in.instantiated_triangles += header.triangle_count;
    made->serial = (uint32_t)stand_in.instantiated_triangles;
    made->checksum = checksum_of(made);
    return true;
}

static int by_first_word(const void *first, const void *second) {
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static bool build_bottom_level(build *self) {
    const VkClusterAccelerationStructureClustersBottomLevelInputNV *most =
        self->commands->input.opInput.pClustersBottomLevel;
    VkClusterAccelerationStructureBuildClustersBottomLevelInfoNV info;
    if (!read_record(self, &info, sizeof info))
        return false;
    const uint64_t count = info.clusterReferencesCount;
    self->references += count;
    uint8_t *payload = NULL;
    if (!RULE(count, "a BLAS is empty") ||
        !RULE(info.clusterReferencesStride >= 8, "10486: a reference stride") ||
        !RULE(count <= most->maxClusterCountPerAccelerationStructure &&
                  self->references <= most->maxTotalClusterCount,
              "12323: too many references") ||
        !place_structure(self, (structure){.reference_count = info.clusterReferencesCount},
                         &payload))
        return false;
    reference *references = (reference *)payload;
    for (uint64_t i = 0; references && i < count; i++) {
        const void *found = device_bytes(info.clusterReferences + i * info.clusterReferencesStride,
                                         8, INPUT, false);
        const structure *clas = found && memcpy(&references[i].address, found, 8) &&
                                        RULE(references[i].address, "10485: a reference is missing")
                                    ? find_clas(references[i].address)
                                    : NULL;
        if (!clas)
            return false;
        references[i].serial = clas->serial;
    }
    stand_in.built_blases++;
    if (references)
        qsort(references, count, sizeof *references, by_first_word);
    for (uint64_t i = 1; references && i < count; i++)
        if (!RULE(references[i].address != references[i - 1].address,
                  "10484: a reference is repeated"))
            return false;
    return true;
}

static bool read_count(const cluster_commands *commands, uint32_t *count) {
    *count = commands->input.maxAccelerationStructureCount;
    if (!commands->srcInfosCount)
        return true;
    const void *found = RULE(commands->srcInfosCount % 4 == 0, "the count is not aligned")
                            ? device_bytes(commands->srcInfosCount, sizeof *count, INPUT, false)
                            : NULL;
    return found && memcpy(count, found, sizeof *count) &&
           RULE(*count <= commands->input.maxAccelerationStructureCount,
                "10453: the count passes its maximum");
}

bool run_cluster_build(const cluster_commands *commands) {
    build self = {.commands = commands};
    get_cluster_build_sizes(NULL, &commands->input, &self.sizes);
    const uint32_t type = commands->input.opType;
    uint32_t count = 0;
    void *scratch =
        RULE(commands->scratchData % 256 == 0, "the scratch memory is not aligned")
            ? device_bytes(commands->scratchData, self.sizes.buildScratchSize, STORAGE, true)
            : NULL;
    bool ok = scratch && memset(scratch, 0xa5, self.sizes.buildScratchSize) &&
              read_count(commands, &count) &&
              (commands->input.opMode != OP(MODE_IMPLICIT_DESTINATIONS) ||
               device_bytes(commands->dstImplicitData, self.sizes.accelerationStructureSize,
                            STRUCTURES, true));
    for (; ok && self.index < count; self.index++)
        ok = type == OP(TYPE_BUILD_TRIANGLE_CLUSTER_TEMPLATE) ? build_template(&self)
             : type == OP(TYPE_INSTANTIATE_TRIANGLE_CLUSTER)
                 ? instantiate(&self)
                 : RULE(type == OP(TYPE_BUILD_CLUSTERS_BOTTOM_LEVEL),
                        "the stand-in lacks this operation") &&
                       build_bottom_level(&self);
    address_range *ranges = self.destinations.items;
    if (ranges)
        qsort(ranges, self.destinations.count, sizeof *ranges, by_first_word);
    for (size_t i = 1; ok && ranges && i < self.destinations.count; i++)
        ok = RULE(ranges[i].start >= ranges[i - 1].end, "12315: destinations overlap");
    free(ranges);
    return ok;
}

bool rebuild_triangles(VkDeviceAddress bottom_level, triangle_list *triangles) {
    const structure *found = find_structure(bottom_level, OP(TYPE_BUILD_CLUSTERS_BOTTOM_LEVEL));
    for (uint32_t i = 0; found && i < found->reference_count; i++) {
        const reference *held = (const reference *)(found + 1) + i;
        const structure *cluster = find_clas(held->address);
        if (!cluster ||
            !RULE(cluster->serial == held->serial, "a BLAS is older than one of its CLASes"))
            return false;
        const point *vertices = (const point *)(cluster + 1);
        const uint8_t *indices = (const uint8_t *)(vertices + cluster->vertex_count);
        for (uint32_t primitive = 0; primitive < cluster->triangle_count; primitive++, indices += 3)
            APPEND(*triangles, (rebuilt_triangle){cluster->cluster_id,
                                                  primitive,
                                                  cluster->geometry_index,
                                                  cluster->geometry_flags,
                                                  {vertices[indices[0]], vertices[indices[1]],
                                                   vertices[indices[2]]}});
    }
    return found;
}
