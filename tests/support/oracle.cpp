#include "oracle.h"

#include "refiner.h"

#include <opensubdiv/bfr/refinerSurfaceFactory.h>
#include <opensubdiv/bfr/surface.h>
#include <opensubdiv/far/patchMap.h>
#include <opensubdiv/far/patchTableFactory.h>
#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/ptexIndices.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <vector>

namespace Bfr = OpenSubdiv::Bfr;

namespace {

constexpr int APPROXIMATION_LEVEL = 10;

struct Point {
    double at[3];

    void Clear() {
        std::fill_n(at, 3, 0.0);
    }
    void AddWithWeight(const Point &other, double weight) {
        for (int i = 0; i < 3; i++)
            at[i] += weight * other.at[i];
    }
};

class Evaluator {
  public:
    Evaluator() = default;
    Evaluator(const Evaluator &) = delete;
    Evaluator &operator=(const Evaluator &) = delete;
    virtual ~Evaluator() = default;
    virtual void evaluate(face_position at, double position[3]) = 0;
};

std::unique_ptr<Evaluator> evaluator_for(Refiner refiner, std::vector<Point> points, int depth);

class BfrEvaluator : public Evaluator {
  public:
    BfrEvaluator(Refiner mesh, std::vector<Point> mesh_points, int levels)
        : refiner(std::move(mesh)), points(std::move(mesh_points)),
          factory(*refiner,
                  Bfr::SurfaceFactory::Options().SetApproxLevelSmooth(levels).SetApproxLevelSharp(
                      levels)) {}

    void evaluate(face_position at, double position[3]) override {
        if (at.face != face) {
            face = at.face;
            current = &prepared[face];
            if (current->patch_points.empty())
                prepare();
        }
        const Bfr::Surface<double> &surface = current->surface;
        const double given[2] = {at.u, at.v};
        double uv[2] = {at.u, at.v};
        if (surface.GetParameterization().HasSubFaces())
            surface.GetParameterization().ConvertNormalizedSubFaceToCoord(
                static_cast<int>(at.subface), given, uv);
        surface.Evaluate(uv, current->patch_points[0].at, 3, position);
    }

  private:
    struct Prepared {
        Bfr::Surface<double> surface;
        std::vector<Point> patch_points;
    };

    void prepare() {
        Bfr::Surface<double> &surface = current->surface;
        if (refiner->GetNumFVarChannels())
            factory.InitFaceVaryingSurface(static_cast<int>(face), &surface, 0);
        else
            factory.InitVertexSurface(static_cast<int>(face), &surface);
        current->patch_points.resize(static_cast<size_t>(surface.GetNumPatchPoints()));
        surface.PreparePatchPoints(points[0].at, 3, current->patch_points[0].at, 3);
    }

    Refiner refiner;
    std::vector<Point> points;
    Bfr::RefinerSurfaceFactory<> factory;
    // Preparing a face costs more than its vertices, and tests return to it at every rate.
    std::map<uint32_t, Prepared> prepared;
    Prepared *current = nullptr;
    uint32_t face = UINT32_MAX;
};

// Bfr sees too little of a face's surroundings to subdivide Chaikin creases whose sharpness varies.
// This refines the whole cage once with Far, and asks the finer one.
class RefiningEvaluator : public Evaluator {
  public:
    RefiningEvaluator(Refiner mesh, const std::vector<Point> &points, int depth)
        : refiner(std::move(mesh)) {
        Far::TopologyRefiner::UniformOptions options(1);
        options.fullTopologyInLastLevel = true;
        refiner->RefineUniform(options);
        const Far::TopologyLevel &level = refiner->GetLevel(1);
        std::vector<Point> finer_points(static_cast<size_t>(level.GetNumVertices()));
        Point *destination = finer_points.data();
        Far::PrimvarRefinerReal<double>(*refiner).Interpolate(1, points.data(), destination);
        Refiner finer_mesh = topology_of(level).refiner(
            finer_points.size(), refiner->GetSchemeType(), refiner->GetSchemeOptions());
        finer = evaluator_for(std::move(finer_mesh), std::move(finer_points), depth + 1);
    }

    void evaluate(face_position at, double position[3]) override {
        const Far::ConstIndexArray children =
            refiner->GetLevel(0).GetFaceChildFaces(static_cast<int>(at.face));
        auto child = static_cast<int>(at.subface);
        if (refiner->GetSchemeType() == Sdc::SCHEME_LOOP) {
            child = at.u > 0.5 ? 1 : at.v > 0.5 ? 2 : at.u + at.v > 0.5 ? 3 : 0;
            at.u = child == 3 ? 1 - 2 * at.u : 2 * at.u - (child == 1);
            at.v = child == 3 ? 1 - 2 * at.v : 2 * at.v - (child == 2);
        } else if (children.size() == 4) {
            const int right = at.u > 0.5, top = at.v > 0.5;
            child = top ? 3 - right : right;
            at.u = 2 * at.u - right;
            at.v = 2 * at.v - top;
        }
        finer->evaluate({static_cast<uint32_t>(children[child]), 0, at.u, at.v}, position);
    }

  private:
    static Topology topology_of(const Far::TopologyLevel &level) {
        Topology topology;
        for (int face = 0; face < level.GetNumFaces(); face++) {
            const Far::ConstIndexArray vertices = level.GetFaceVertices(face);
            topology.sizes.push_back(vertices.size());
            topology.vertices.insert(topology.vertices.end(), vertices.begin(), vertices.end());
        }
        for (int edge = 0; edge < level.GetNumEdges(); edge++) {
            const Far::ConstIndexArray ends = level.GetEdgeVertices(edge);
            topology.creases.insert(topology.creases.end(), ends.begin(), ends.end());
            topology.crease_sharpnesses.push_back(level.GetEdgeSharpness(edge));
        }
        for (int vertex = 0; vertex < level.GetNumVertices(); vertex++) {
            topology.corners.push_back(vertex);
            topology.corner_sharpnesses.push_back(level.GetVertexSharpness(vertex));
        }
        return topology;
    }

    Refiner refiner;
    std::unique_ptr<Evaluator> finer;
};

// For the cages on which OpenSubdiv 3.5's Bfr corrupts memory, and those that RefiningEvaluator
// would change.
class PatchTableEvaluator : public Evaluator {
  public:
    PatchTableEvaluator(Refiner refiner, std::vector<Point> base_points)
        : first_patches(*refiner), points(std::move(base_points)) {
        Far::PatchTableFactory::Options options(APPROXIMATION_LEVEL);
        options.SetPatchPrecision<double>();
        options.SetEndCapType(Far::PatchTableFactory::Options::ENDCAP_GREGORY_BASIS);
        options.useInfSharpPatch = true;
        options.generateLegacySharpCornerPatches = false;
        refiner->RefineAdaptive(options.GetRefineAdaptiveOptions());
        table.reset(Far::PatchTableFactory::Create(*refiner, options));
        map = std::make_unique<Far::PatchMap>(*table);
        points.resize(static_cast<size_t>(refiner->GetNumVerticesTotal()) +
                      static_cast<size_t>(table->GetNumLocalPoints()));
        Point *coarse = points.data();
        for (int level = 1; level < refiner->GetNumLevels(); level++) {
            Point *fine = coarse + refiner->GetLevel(level - 1).GetNumVertices();
            Far::PrimvarRefinerReal<double>(*refiner).Interpolate(level, coarse, fine);
            coarse = fine;
        }
        if (table->GetNumLocalPoints())
            table->GetLocalPointStencilTable<double>()->UpdateValues(
                points.data(), points.data() + refiner->GetNumVerticesTotal());
    }

    void evaluate(face_position at, double position[3]) override {
        const int patch =
            first_patches.GetFaceId(static_cast<int>(at.face)) + static_cast<int>(at.subface);
        const Far::PatchTable::PatchHandle &handle = *map->FindPatch(patch, at.u, at.v);
        double weights[20];
        table->EvaluateBasis(handle, at.u, at.v, weights);
        const Far::ConstIndexArray vertices = table->GetPatchVertices(handle);
        Point sum = {};
        for (int i = 0; i < vertices.size(); i++)
            sum.AddWithWeight(points[static_cast<size_t>(vertices[i])], weights[i]);
        std::copy_n(sum.at, 3, position);
    }

  private:
    Far::PtexIndices first_patches;
    std::vector<Point> points;
    std::unique_ptr<Far::PatchTable> table;
    std::unique_ptr<Far::PatchMap> map;
};

bool has_varying_chaikin_creases(const Far::TopologyRefiner &refiner) {
    if (refiner.GetSchemeOptions().GetCreasingMethod() != Sdc::Options::CREASE_CHAIKIN)
        return false;
    const Far::TopologyLevel &level = refiner.GetLevel(0);
    for (int vertex = 0; vertex < level.GetNumVertices(); vertex++) {
        std::set<float> sharpnesses;
        for (const Far::Index edge : level.GetVertexEdges(vertex))
            if (Sdc::Crease::IsSemiSharp(level.GetEdgeSharpness(edge)))
                sharpnesses.insert(level.GetEdgeSharpness(edge));
        if (sharpnesses.size() > 1)
            return true;
    }
    return false;
}

bool has_interior_valence_two(const Far::TopologyLevel &level) {
    for (int vertex = 0; vertex < level.GetNumVertices(); vertex++)
        if (level.GetVertexEdges(vertex).size() == 2 && level.GetVertexFaces(vertex).size() == 2 &&
            !level.IsVertexNonManifold(vertex))
            return true;
    return false;
}

// The halves of such an edge join the same two vertices, so a cage made from them has one edge
// there.
bool has_edge_with_one_end(const Far::TopologyLevel &level) {
    for (int edge = 0; edge < level.GetNumEdges(); edge++)
        if (level.GetEdgeVertices(edge)[0] == level.GetEdgeVertices(edge)[1])
            return true;
    return false;
}

std::unique_ptr<Evaluator> evaluator_for(Refiner refiner, std::vector<Point> points, int depth) {
    const bool is_uneven = has_varying_chaikin_creases(*refiner);
    if (is_uneven && !has_edge_with_one_end(refiner->GetLevel(0)))
        return std::make_unique<RefiningEvaluator>(std::move(refiner), points, depth);
    if (is_uneven ||
        (OPENSUBDIV_VERSION_NUMBER < 30600 && has_interior_valence_two(refiner->GetLevel(0))))
        return std::make_unique<PatchTableEvaluator>(std::move(refiner), std::move(points));
    return std::make_unique<BfrEvaluator>(std::move(refiner), std::move(points),
                                          APPROXIMATION_LEVEL - depth);
}

} // namespace

struct oracle {
    std::vector<bool> has_surface;
    std::unique_ptr<Evaluator> evaluator;
    std::vector<face_side> sides;
    std::vector<size_t> first_sides;
    std::vector<std::unique_ptr<Evaluator>> uv_evaluators;
};

static void list_sides(const clustess_cage &cage, oracle &reference) {
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> edges;
    for (size_t face = 0; face < cage.face_count; face++) {
        reference.first_sides.push_back(reference.sides.size());
        const int32_t *vertices = cage.face_vertex_indices + reference.sides.size();
        for (int32_t i = 0, size = cage.face_vertex_counts[face]; i < size; i++) {
            const auto from = static_cast<uint32_t>(vertices[i]),
                       to = static_cast<uint32_t>(vertices[(i + 1) % size]);
            reference.sides.push_back(
                {from, to, edges.emplace(std::minmax(from, to), edges.size()).first->second});
        }
    }
}

oracle *create_oracle(const clustess_cage *cage) {
    std::vector<Point> points(cage->point_count);
    for (size_t i = 0; i < points.size(); i++)
        std::copy_n(cage->rest_points + 3 * i, 3, points[i].at);
    Refiner refiner = refiner_of(*cage);
    std::vector<bool> has_surface(cage->face_count);
    const Bfr::RefinerSurfaceFactory<> factory(*refiner);
    for (size_t face = 0; face < cage->face_count; face++)
        has_surface[face] = factory.FaceHasLimitSurface(static_cast<int>(face));
    auto *reference = new oracle{
        has_surface, evaluator_for(std::move(refiner), std::move(points), 0), {}, {}, {}};
    list_sides(*cage, *reference);
    for (const clustess_uv_set *set = cage->uv_sets; set != cage->uv_sets + cage->uv_set_count;
         set++) {
        std::vector<Point> values(set->value_count);
        for (size_t i = 0; i < values.size(); i++)
            std::copy_n(set->values + 2 * i, 2, values[i].at);
        reference->uv_evaluators.push_back(
            std::make_unique<BfrEvaluator>(refiner_of(*cage, set), values, APPROXIMATION_LEVEL));
    }
    return reference;
}

void destroy_oracle(oracle *reference) {
    delete reference;
}

bool face_has_surface(const oracle *reference, uint32_t face) {
    return reference->has_surface[face];
}

const face_side *sides_of_face(const oracle *reference, uint32_t face) {
    return &reference->sides[reference->first_sides[face]];
}

void evaluate_limit(oracle *reference, face_position at, double position[3]) {
    reference->evaluator->evaluate(at, position);
}

void evaluate_uv_limit(oracle *reference, uint32_t set, face_position at, double uv[3]) {
    reference->uv_evaluators.at(set)->evaluate(at, uv);
}
