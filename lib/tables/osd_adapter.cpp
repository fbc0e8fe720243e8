#include "osd_adapter.h"

#include "base/failure.h"

#include <opensubdiv/far/topologyRefinerFactory.h>
#include <opensubdiv/sdc/catmarkScheme.h>
#include <opensubdiv/sdc/loopScheme.h>

#include <algorithm>
#include <memory>
#include <new>

namespace Far = OpenSubdiv::Far;
namespace Sdc = OpenSubdiv::Sdc;

namespace {

struct CageSource {
    const clustess_cage &cage;
    clustess_error *error;
    Far::TopologyRefiner *&unfinished; // the factory drops it if an allocation throws
};

using Factory = Far::TopologyRefinerFactory<CageSource>;

Sdc::Options rules_for(uint32_t flags) {
    Sdc::Options rules;
    if (flags & CLUSTESS_CAGE_CHAIKIN_CREASES)
        rules.SetCreasingMethod(Sdc::Options::CREASE_CHAIKIN);
    if (flags & CLUSTESS_CAGE_SMOOTH_TRIANGLES)
        rules.SetTriangleSubdivision(Sdc::Options::TRI_SUB_SMOOTH);
    return rules;
}

float capped(float sharpness) {
    return sharpness > 0 ? std::min(sharpness, CLUSTESS_INFINITELY_SHARP) : 0;
}

// Where a face that repeats a vertex meets a second fan there, OpenSubdiv can take the vertex for
// manifold, and its list of the vertex's edges then lacks some.
Far::Index find_edge(const Far::TopologyLevel &level, int from, int to) {
    Far::Index edge = level.FindEdge(from, to);
    if (!Far::IndexIsValid(edge))
        edge = level.FindEdge(to, from);
    for (int i = 0; !Far::IndexIsValid(edge) && i < level.GetNumEdges(); i++) {
        const Far::ConstIndexArray ends = level.GetEdgeVertices(i);
        if (std::minmax(ends[0], ends[1]) == std::minmax(from, to))
            edge = i;
    }
    return edge;
}

} // namespace

template <>
bool Factory::resizeComponentTopology(Far::TopologyRefiner &refiner, const CageSource &source) {
    source.unfinished = &refiner;
    const int face_count = static_cast<int>(source.cage.face_count);
    setNumBaseVertices(refiner, static_cast<int>(source.cage.point_count));
    setNumBaseFaces(refiner, face_count);
    for (int face = 0; face < face_count; face++)
        setNumBaseFaceVertices(refiner, face, source.cage.face_vertex_counts[face]);
    return true;
}

template <>
bool Factory::assignComponentTopology(Far::TopologyRefiner &refiner, const CageSource &source) {
    const bool is_reversed = source.cage.flags & CLUSTESS_CAGE_LEFT_HANDED;
    const int32_t *indices = source.cage.face_vertex_indices;
    for (int face = 0; face < getNumBaseFaces(refiner); face++) {
        Far::IndexArray vertices = getBaseFaceVertices(refiner, face);
        const int size = vertices.size();
        for (int i = 0; i < size; i++)
            vertices[i] = indices[is_reversed ? (size - i) % size : i];
        indices += size;
    }
    return true;
}

template <>
bool Factory::assignComponentTags(Far::TopologyRefiner &refiner, const CageSource &source) {
    const clustess_cage &cage = source.cage;
    const bool is_per_crease = cage.crease_sharpness_count == cage.crease_count;
    const int32_t *chain = cage.crease_indices;
    size_t edges_seen = 0;
    for (size_t crease = 0; crease < cage.crease_count; chain += cage.crease_lengths[crease++]) {
        for (int32_t i = 1; i < cage.crease_lengths[crease]; i++, edges_seen++) {
            const Far::Index edge = find_edge(refiner.GetLevel(0), chain[i - 1], chain[i]);
            if (!Far::IndexIsValid(edge)) {
                ct_describe(source.error,
                            "crease %zu joins vertices %d and %d, which share no edge", crease,
                            chain[i - 1], chain[i]);
                return false;
            }
            setBaseEdgeSharpness(
                refiner, edge,
                capped(cage.crease_sharpnesses[is_per_crease ? crease : edges_seen]));
        }
    }
    for (size_t i = 0; i < cage.corner_count; i++)
        setBaseVertexSharpness(refiner, cage.corner_indices[i], capped(cage.corner_sharpnesses[i]));
    for (size_t i = 0; i < cage.hole_count; i++)
        setBaseFaceHole(refiner, cage.hole_indices[i], true);
    return true;
}

namespace {

template <class Item>
bool allocate(const clustess_allocator *allocator, Item *&items, size_t count) {
    items = static_cast<Item *>(ct_allocate(allocator, count, sizeof(Item)));
    return items != nullptr;
}

void copy_faces(const Far::TopologyLevel &level, cage_topology &topology) {
    uint32_t corner = 0;
    for (int face = 0; face < level.GetNumFaces(); face++) {
        const Far::ConstIndexArray vertices = level.GetFaceVertices(face);
        const Far::ConstIndexArray edges = level.GetFaceEdges(face);
        for (int i = 0; i < vertices.size(); i++)
            topology.corners[corner++] = {static_cast<uint32_t>(vertices[i]),
                                          static_cast<uint32_t>(edges[i]),
                                          static_cast<uint32_t>(face), NO_INDEX};
        topology.face_starts[face + 1] = corner;
        topology.face_is_hole[face] = level.IsFaceHole(face);
    }
}

void copy_edges(const Far::TopologyLevel &level, cage_topology &topology) {
    for (int edge = 0; edge < level.GetNumEdges(); edge++) {
        const Far::ConstIndexArray ends = level.GetEdgeVertices(edge);
        const Far::ConstIndexArray faces = level.GetEdgeFaces(edge);
        const bool has_twins = faces.size() == 2 && !level.IsEdgeNonManifold(edge);
        topology.edges[edge] = {
            {static_cast<uint32_t>(ends[0]), static_cast<uint32_t>(ends[1])},
            has_twins ? level.GetEdgeSharpness(edge) : CLUSTESS_INFINITELY_SHARP,
            static_cast<uint32_t>(
                has_twins || ends[0] == ends[1]
                    ? edge
                    : find_edge(level, std::min(ends[0], ends[1]), std::max(ends[0], ends[1])))};
        if (!has_twins)
            continue;
        const Far::ConstLocalIndexArray sides = level.GetEdgeFaceLocalIndices(edge);
        const uint32_t first = topology.face_starts[faces[0]] + sides[0];
        const uint32_t second = topology.face_starts[faces[1]] + sides[1];
        topology.corners[first].twin = second;
        topology.corners[second].twin = first;
    }
}

// It lists the edges anew; see find_edge.
void copy_vertices(const Far::TopologyLevel &level, cage_topology &topology) {
    uint32_t count = 0;
    for (int vertex = 0; vertex < level.GetNumVertices(); vertex++) {
        topology.vertex_starts[vertex + 1] = count;
        count += static_cast<uint32_t>(level.GetVertexEdges(vertex).size());
        topology.vertex_sharpness[vertex] = level.GetVertexSharpness(vertex);
        topology.vertex_is_manifold[vertex] = !level.IsVertexNonManifold(vertex);
    }
    // Each start moves on to the end of its list, which is where the next begins.
    for (uint32_t edge = 0; edge < topology.edge_count; edge++)
        for (const uint32_t vertex : topology.edges[edge].vertices)
            topology.vertex_edges[topology.vertex_starts[vertex + 1]++] = edge;
}

Far::TopologyRefiner *create_refiner(const clustess_cage &cage, Factory::Options options,
                                     clustess_error *error) {
    Far::TopologyRefiner *unfinished = nullptr;
    try {
        return Factory::Create(CageSource{cage, error, unfinished}, options);
    } catch (const std::bad_alloc &) {
        delete unfinished;
        throw;
    }
}

clustess_status build_topology(const clustess_allocator *allocator, const clustess_cage &cage,
                               cage_topology &topology, clustess_error *error) {
    const Sdc::Options::VtxBoundaryInterpolation boundaries[] = {
        Sdc::Options::VTX_BOUNDARY_NONE, Sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER,
        Sdc::Options::VTX_BOUNDARY_EDGE_ONLY};
    const Sdc::SchemeType schemes[] = {Sdc::SCHEME_CATMARK, Sdc::SCHEME_LOOP, Sdc::SCHEME_BILINEAR,
                                       Sdc::SCHEME_LOOP};
    const uint32_t scheme_flags[] = {0, RULES_LOOP, RULES_LINEAR, RULES_LOOP | RULES_LINEAR};
    Sdc::Options rules = rules_for(cage.flags);
    rules.SetVtxBoundaryInterpolation(boundaries[cage.interpolate_boundary]);
    const std::unique_ptr<Far::TopologyRefiner> refiner(
        create_refiner(cage, Factory::Options(schemes[cage.scheme], rules), error));
    if (!refiner)
        return CLUSTESS_INVALID_ARGUMENT; // only assignComponentTags refuses a checked cage

    const Far::TopologyLevel &level = refiner->GetLevel(0);
    topology.flags = cage.flags | scheme_flags[cage.scheme];
    topology.vertex_count = cage.point_count;
    topology.edge_count = static_cast<uint32_t>(level.GetNumEdges());
    topology.face_count = static_cast<uint32_t>(cage.face_count);
    if (!allocate(allocator, topology.face_starts, cage.face_count + 1) ||
        !allocate(allocator, topology.face_is_hole, cage.face_count) ||
        !allocate(allocator, topology.corners, cage.face_vertex_index_count) ||
        !allocate(allocator, topology.edges, topology.edge_count) ||
        !allocate(allocator, topology.vertex_starts, size_t{cage.point_count} + 1) ||
        !allocate(allocator, topology.vertex_edges, size_t{topology.edge_count} * 2) ||
        !allocate(allocator, topology.vertex_is_manifold, cage.point_count) ||
        !allocate(allocator, topology.vertex_sharpness, cage.point_count))
        return NO_MEMORY(error, "the cage's topology");
    copy_faces(level, topology);
    copy_edges(level, topology);
    copy_vertices(level, topology);
    return CLUSTESS_OK;
}

// The shapes below are those that Sdc's mask templates ask for.

struct Mask {
    using Weight = double;
    Weight *vertices, *edges, *faces;
    int vertex_count = 0, edge_count = 0, face_count = 0;
    bool faces_are_centres = false;

    int GetNumVertexWeights() const {
        return vertex_count;
    }
    int GetNumEdgeWeights() const {
        return edge_count;
    }
    int GetNumFaceWeights() const {
        return face_count;
    }
    void SetNumVertexWeights(int count) {
        vertex_count = count;
    }
    void SetNumEdgeWeights(int count) {
        edge_count = count;
    }
    void SetNumFaceWeights(int count) {
        face_count = count;
    }
    Weight &VertexWeight(int i) const {
        return vertices[i];
    }
    Weight &EdgeWeight(int i) const {
        return edges[i];
    }
    Weight &FaceWeight(int i) const {
        return faces[i];
    }
    bool AreFaceWeightsForFaceCenters() const {
        return faces_are_centres;
    }
    void SetFaceWeightsForFaceCenters(bool are_centres) {
        faces_are_centres = are_centres;
    }
};

struct Edge {
    float sharpness;
    const float *children;
    const uint32_t *face_sizes;

    static int GetNumFaces() {
        return 2;
    }
    float GetSharpness() const {
        return sharpness;
    }
    void GetChildSharpnesses(const Sdc::Crease &, float out[2]) const {
        std::copy_n(children, 2, out);
    }
    void GetNumVerticesPerFace(int out[2]) const {
        out[0] = static_cast<int>(face_sizes[0]);
        out[1] = static_cast<int>(face_sizes[1]);
    }
};

struct Vertex {
    float sharpness;
    const float *around;
    int valence;

    int GetNumEdges() const {
        return valence;
    }
    // Only the smooth rule asks, on a closed fan.
    int GetNumFaces() const {
        return valence;
    }
    float GetSharpness() const {
        return sharpness;
    }
    float *GetSharpnessPerEdge(float *out) const {
        std::copy_n(around, valence, out);
        return out;
    }
    float GetChildSharpness(const Sdc::Crease &crease) const {
        return crease.SubdivideVertexSharpness(sharpness);
    }
    float *GetChildSharpnessPerEdge(const Sdc::Crease &crease, float *out) const {
        for (int i = 0; i < valence; i++)
            out[i] = crease.SubdivideEdgeSharpnessAtVertex(around[i], valence, around);
        return out;
    }
};

template <class Use> void with_scheme(uint32_t flags, Use use) {
    if (flags & RULES_LOOP)
        use(Sdc::Scheme<Sdc::SCHEME_LOOP>(rules_for(flags)));
    else
        use(Sdc::Scheme<Sdc::SCHEME_CATMARK>(rules_for(flags)));
}

} // namespace

clustess_status ct_build_topology(const clustess_allocator *allocator, const clustess_cage *cage,
                                  cage_topology *topology, clustess_error *error) {
    try {
        return build_topology(allocator, *cage, *topology, error);
    } catch (const std::bad_alloc &) {
        return NO_MEMORY(error, "the cage's topology");
    }
}

void ct_release_topology(const clustess_allocator *allocator, cage_topology *topology) {
    ct_release(allocator, topology->face_starts);
    ct_release(allocator, topology->face_is_hole);
    ct_release(allocator, topology->corners);
    ct_release(allocator, topology->edges);
    ct_release(allocator, topology->vertex_starts);
    ct_release(allocator, topology->vertex_edges);
    ct_release(allocator, topology->vertex_sharpness);
    ct_release(allocator, topology->vertex_is_manifold);
}

float ct_decayed_sharpness(float sharpness) {
    return Sdc::Crease().SubdivideVertexSharpness(sharpness);
}

float ct_child_sharpness(uint32_t flags, float sharpness, const float *around, uint32_t count) {
    return Sdc::Crease(rules_for(flags))
        .SubdivideEdgeSharpnessAtVertex(sharpness, static_cast<int>(count), around);
}

edge_mask ct_edge_mask(uint32_t flags, float sharpness, const float child_sharpnesses[2],
                       const uint32_t face_sizes[2]) {
    double ends[2] = {0, 0}, faces[2] = {0, 0};
    Mask mask{ends, nullptr, faces};
    // The rules are chosen as Far's refinement chooses them.
    const bool stays_sharp = child_sharpnesses[0] > 0 && child_sharpnesses[1] > 0;
    with_scheme(flags, [&](const auto &scheme) {
        scheme.ComputeEdgeVertexMask(
            Edge{sharpness, child_sharpnesses, face_sizes}, mask,
            sharpness > 0 ? Sdc::Crease::RULE_CREASE : Sdc::Crease::RULE_SMOOTH,
            stays_sharp ? Sdc::Crease::RULE_CREASE : Sdc::Crease::RULE_SMOOTH);
    });
    return {ends[0], {faces[0], faces[1]}};
}

void ct_vertex_mask(uint32_t flags, float sharpness, const float *around, uint32_t edge_count,
                    bool at_limit, vertex_mask *mask) {
    const Vertex vertex{sharpness, around, static_cast<int>(edge_count)};

    Mask weights{&mask->vertex, mask->edges, mask->faces};
    with_scheme(flags, [&](const auto &scheme) {
        if (at_limit)
            scheme.ComputeVertexLimitMask(
                vertex, weights,
                Sdc::Crease().DetermineVertexVertexRule(sharpness, vertex.valence, around));
        else
            scheme.ComputeVertexVertexMask(vertex, weights);
    });
    mask->edge_count = static_cast<uint32_t>(weights.edge_count);
    mask->face_count = static_cast<uint32_t>(weights.face_count);
}
