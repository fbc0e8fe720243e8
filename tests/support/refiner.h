// A cage as OpenSubdiv's own topology, for C++.
#ifndef CLUSTESS_TESTS_REFINER_H
#define CLUSTESS_TESTS_REFINER_H

#include <clustess/clustess.h>

#include <opensubdiv/far/topologyDescriptor.h>

#include <memory>
#include <vector>

namespace Far = OpenSubdiv::Far;
namespace Sdc = OpenSubdiv::Sdc;

using Refiner = std::unique_ptr<Far::TopologyRefiner>;
using RefinerFactory = Far::TopologyRefinerFactory<Far::TopologyDescriptor>;

struct Topology {
    std::vector<int> sizes, vertices, creases, corners, holes;
    std::vector<float> crease_sharpnesses, corner_sharpnesses;

    // Under Loop that leaves each one flat, as in a polygon mesh of nothing but triangles.
    void sharpen_triangles() {
        corners = vertices;
        corner_sharpnesses.assign(corners.size(), CLUSTESS_INFINITELY_SHARP);
        creases.clear();
        for (size_t i = 0; i < vertices.size(); i++)
            creases.insert(creases.end(), {vertices[i], vertices[i - i % 3 + (i + 1) % 3]});
        crease_sharpnesses = corner_sharpnesses;
    }

    Refiner refiner(size_t point_count, Sdc::SchemeType scheme, Sdc::Options rules,
                    const clustess_uv_set *uvs = nullptr) const {
        Far::TopologyDescriptor described;
        described.numVertices = static_cast<int>(point_count);
        described.numFaces = static_cast<int>(sizes.size());
        described.numVertsPerFace = sizes.data();
        described.vertIndicesPerFace = vertices.data();
        described.numCreases = static_cast<int>(crease_sharpnesses.size());
        described.creaseVertexIndexPairs = creases.data();
        described.creaseWeights = crease_sharpnesses.data();
        described.numCorners = static_cast<int>(corners.size());
        described.cornerVertexIndices = corners.data();
        described.cornerWeights = corner_sharpnesses.data();
        described.numHoles = static_cast<int>(holes.size());
        described.holeIndices = holes.data();
        Far::TopologyDescriptor::FVarChannel channel;
        if (uvs) {
            channel.numValues = static_cast<int>(uvs->value_count);
            channel.valueIndices = uvs->indices;
            described.numFVarChannels = 1;
            described.fvarChannels = &channel;
            rules.SetFVarLinearInterpolation(
                static_cast<Sdc::Options::FVarLinearInterpolation>(uvs->interpolation));
        }
        return Refiner(RefinerFactory::Create(described, {scheme, rules}));
    }
};

// Handedness is left out: it changes which side is the front, and not the surface.
inline Refiner refiner_of(const clustess_cage &cage, const clustess_uv_set *uvs = nullptr) {
    Topology topology;
    topology.sizes.assign(cage.face_vertex_counts, cage.face_vertex_counts + cage.face_count);
    topology.vertices.assign(cage.face_vertex_indices,
                             cage.face_vertex_indices + cage.face_vertex_index_count);
    topology.corners.assign(cage.corner_indices, cage.corner_indices + cage.corner_count);
    topology.corner_sharpnesses.assign(cage.corner_sharpnesses,
                                       cage.corner_sharpnesses + cage.corner_count);
    topology.holes.assign(cage.hole_indices, cage.hole_indices + cage.hole_count);
    const int32_t *chain = cage.crease_indices;
    for (size_t crease = 0; crease < cage.crease_count; chain += cage.crease_lengths[crease++]) {
        for (int i = 1; i < cage.crease_lengths[crease]; i++) {
            const size_t edge = topology.crease_sharpnesses.size();
            topology.creases.insert(topology.creases.end(), {chain[i - 1], chain[i]});
            topology.crease_sharpnesses.push_back(
                cage.crease_sharpnesses[cage.crease_sharpness_count == cage.crease_count ? crease
                                                                                         : edge]);
        }
    }
    Sdc::Options rules;
    rules.SetVtxBoundaryInterpolation(cage.interpolate_boundary == CLUSTESS_BOUNDARY_NONE
                                          ? Sdc::Options::VTX_BOUNDARY_NONE
                                      : cage.interpolate_boundary == CLUSTESS_BOUNDARY_EDGE_ONLY
                                          ? Sdc::Options::VTX_BOUNDARY_EDGE_ONLY
                                          : Sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER);
    if (cage.flags & CLUSTESS_CAGE_CHAIKIN_CREASES)
        rules.SetCreasingMethod(Sdc::Options::CREASE_CHAIKIN);
    if (cage.flags & CLUSTESS_CAGE_SMOOTH_TRIANGLES)
        rules.SetTriangleSubdivision(Sdc::Options::TRI_SUB_SMOOTH);
    if (cage.scheme == CLUSTESS_SCHEME_NONE) {
        topology.sharpen_triangles();
        rules.SetVtxBoundaryInterpolation(Sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER);
    }
    const Sdc::SchemeType schemes[] = {Sdc::SCHEME_CATMARK, Sdc::SCHEME_LOOP, Sdc::SCHEME_BILINEAR,
                                       Sdc::SCHEME_LOOP};
    return topology.refiner(cage.point_count, schemes[cage.scheme], rules, uvs);
}

#endif
