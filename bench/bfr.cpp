#include "refiner.h"

#include "bfr.h"

#include <opensubdiv/bfr/refinerSurfaceFactory.h>
#include <opensubdiv/bfr/surface.h>
#include <opensubdiv/bfr/tessellation.h>

namespace Bfr = OpenSubdiv::Bfr;

namespace {

struct PreparedFace {
    Bfr::Surface<float> surface;
    std::vector<float> samples, vertices;
};

struct PreparedCage {
    const float *points;
    std::vector<PreparedFace> faces;
    std::vector<float> patch_points;
};

void evaluate_cage(void *data, void * /*stream*/) {
    PreparedCage &cage = *static_cast<PreparedCage *>(data);
    for (PreparedFace &face : cage.faces) {
        if (face.samples.empty())
            continue;
        cage.patch_points.resize(3 * static_cast<size_t>(face.surface.GetNumPatchPoints()));
        face.surface.PreparePatchPoints(cage.points, 3, cage.patch_points.data(), 3);
        for (size_t i = 0; i < face.samples.size() / 2; i++)
            face.surface.Evaluate(&face.samples[2 * i], cage.patch_points.data(), 3,
                                  &face.vertices[3 * i]);
    }
}

} // namespace

timing time_bfr(const clustess_cage *cage, int rate, uint64_t *triangles) {
    const Refiner refiner = refiner_of(*cage);
    const Bfr::RefinerSurfaceFactory<> factory(*refiner);
    PreparedCage prepared = {cage->rest_points, std::vector<PreparedFace>(cage->face_count), {}};
    *triangles = 0;
    for (size_t i = 0; i < cage->face_count; i++) {
        PreparedFace &face = prepared.faces[i];
        if (!factory.InitVertexSurface(static_cast<int>(i), &face.surface))
            continue;
        const Bfr::Tessellation pattern(face.surface.GetParameterization(), rate);
        const auto count = static_cast<size_t>(pattern.GetNumCoords());
        face.samples.resize(2 * count);
        face.vertices.resize(3 * count);
        pattern.GetCoords(face.samples.data());
        *triangles += static_cast<uint64_t>(pattern.GetNumFacets());
    }
    return time_on_cpu(evaluate_cage, &prepared);
}
