#include "denoise.h"

#ifdef HAS_DENOISER
#include <OpenImageDenoise/oidn.h>

bool denoise(traced_pixel *pixels, size_t width, size_t height, clustess_error *error) {
    if (!pixels)
        return true;
    const struct {
        const char *name;
        size_t offset;
    } images[] = {{"color", offsetof(traced_pixel, colour)},
                  {"albedo", offsetof(traced_pixel, albedo)},
                  {"normal", offsetof(traced_pixel, normal)},
                  {"output", offsetof(traced_pixel, colour)}};
    OIDNDevice device = oidnNewDevice(OIDN_DEVICE_TYPE_CPU);
    oidnCommitDevice(device);
    OIDNFilter filter = oidnNewFilter(device, "RT");
    for (size_t i = 0; i < sizeof images / sizeof *images; i++)
        oidnSetSharedFilterImage(filter, images[i].name, pixels, OIDN_FORMAT_FLOAT3, width, height,
                                 images[i].offset, sizeof *pixels, 0);
    oidnSetFilterBool(filter, "hdr", true);
    oidnCommitFilter(filter);
    oidnExecuteFilter(filter);
    const char *message = "";
    const bool ok = oidnGetDeviceError(device, &message) == OIDN_ERROR_NONE ||
                    COMPLAIN(error, "Open Image Denoise: %.200s", message);
    oidnReleaseFilter(filter);
    oidnReleaseDevice(device);
    return ok;
}
#else
bool denoise(traced_pixel *pixels, size_t width, size_t height, clustess_error *error) {
    (void)pixels, (void)width, (void)height;
    return COMPLAIN(error, "--denoise needs Open Image Denoise 2, which this build did not find");
}
#endif
