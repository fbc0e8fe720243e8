#include "image_module.h"

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

using OIIO::ImageSpec;
using OIIO::ROI;
using OIIO::TypeDesc;

static TypeDesc type_of(clustess_texel_format format) {
    return format == CLUSTESS_TEXEL_UNORM8    ? TypeDesc::UINT8
           : format == CLUSTESS_TEXEL_UNORM16 ? TypeDesc::UINT16
                                              : TypeDesc::FLOAT;
}

/* An EXR's layers can each have an alpha, and the spec names only one. */
static std::vector<int> channels_besides_alpha(const ImageSpec &spec) {
    std::vector<int> channels;
    for (int i = 0; i < spec.nchannels; i++) {
        const std::string name = "." + std::string(spec.channel_name(i));
        if (i != spec.alpha_channel && !OIIO::Strutil::iends_with(name, ".A"))
            channels.push_back(i);
    }
    return channels.empty() ? std::vector<int>{0} : channels;
}

/* The part of the plane that UVs from 0 to 1 cover. An offset in a PNG or a TIFF only says where
 * the image was cut from. */
static ROI map_window(const OIIO::ImageInput &input) {
    const ImageSpec &spec = input.spec();
    return OIIO::string_view(input.format_name()) == "openexr" || spec.full_width != spec.width ||
                   spec.full_height != spec.height
               ? spec.roi_full()
               : spec.roi();
}

static void check_header(const ImageSpec &spec, const ROI &window) {
    if (spec.deep || spec.depth > 1)
        throw std::runtime_error("it is a deep or a volume image, and a map must be flat");
    for (const ROI &area : {window, spec.roi()})
        if (std::min(area.width(), area.height()) < 1 ||
            std::max(area.width(), area.height()) > CLUSTESS_MAX_MAP_SIDE)
            throw std::runtime_error(
                "it is " + std::to_string(area.width()) + " by " + std::to_string(area.height()) +
                " texels, and a map's side is from 1 to " + std::to_string(CLUSTESS_MAX_MAP_SIDE));
}

/* OpenImageIO divides every integer by its type's greatest. These types hold counts or metres. */
static float stored_value(float read, const TypeDesc &stored) {
    return stored == TypeDesc::UINT32  ? read * 0x1p32f
           : stored == TypeDesc::INT32 ? read * 0x1p31f
           : stored == TypeDesc::INT16 ? std::rint(read * INT16_MAX)
           : stored == TypeDesc::INT8  ? std::rint(read * INT8_MAX)
                                       : read;
}

/* Texels that the file's data does not reach stay 0. */
template <class Texel>
static void read_texels(OIIO::ImageInput &input, const ROI &window, std::vector<int> channels,
                        const clustess_image &image, Texel *texels) {
    const ImageSpec spec = input.spec();
    const int first = channels.front(), end = channels.back() + 1;
    const auto stride = static_cast<size_t>(end - first);
    std::vector<Texel> data(spec.image_pixels() * stride);
    /* A JPEG that is cut short reads as grey, and only leaves a message. */
    if (!input.read_image(0, 0, first, end, type_of(image.format), data.data()) ||
        input.has_error())
        throw std::runtime_error("it is damaged: " + input.geterror());
    if (channels.size() == 1)
        channels.resize(image.channels, first);
    const ROI covered = roi_intersection(window, spec.roi());
    for (size_t i = 0; i < channels.size(); i++) {
        const TypeDesc stored = spec.channelformat(channels[i]);
        for (int y = covered.ybegin; y < covered.yend; y++)
            for (int x = covered.xbegin; x < covered.xend; x++) {
                const int from = (y - spec.y) * spec.width + (x - spec.x),
                          to = (y - window.ybegin) * window.width() + (x - window.xbegin);
                const Texel read = data[static_cast<size_t>(from) * stride +
                                        static_cast<size_t>(channels[i] - first)];
                texels[static_cast<size_t>(to) * image.channels + i] =
                    static_cast<Texel>(stored_value(read, stored));
            }
    }
}

static clustess_image read_or_throw(const char *path, uint32_t channel_count) {
    ImageSpec hints;
    hints.attribute("oiio:UnassociatedAlpha", 1);
    const auto input = OIIO::ImageInput::open(path, &hints);
    if (!input)
        throw std::runtime_error((OIIO::Strutil::iends_with(path, ".exr")
                                      ? "cannot be read as EXR: "
                                      : "cannot be read as PNG, TIFF or any other image: ") +
                                 OIIO::geterror());
    const ImageSpec &spec = input->spec();
    const ROI window = map_window(*input);
    check_header(spec, window);
    std::vector<int> channels = channels_besides_alpha(spec);
    channels.resize(std::min<size_t>(channels.size(), channel_count));

    clustess_image image = clustess_image_defaults();
    image.width = static_cast<uint32_t>(window.width());
    image.height = static_cast<uint32_t>(window.height());
    image.channels = channel_count;
    /* Eight bits are widened, so that mip levels keep their fractions. */
    const bool is_unorm = spec.format == TypeDesc::UINT8 || spec.format == TypeDesc::UINT16;
    image.format = is_unorm ? CLUSTESS_TEXEL_UNORM16 : CLUSTESS_TEXEL_FLOAT;
    std::unique_ptr<void, decltype(&free)> texels(
        calloc(size_t{image.width} * image.height * channel_count, type_of(image.format).size()),
        free);
    if (!texels)
        throw std::bad_alloc();
    if (is_unorm)
        read_texels(*input, window, channels, image, static_cast<uint16_t *>(texels.get()));
    else
        read_texels(*input, window, channels, image, static_cast<float *>(texels.get()));
    image.texels = texels.release();
    return image;
}

static bool read_file(const char *path, uint32_t channels, clustess_image *image,
                      clustess_error *error) try {
    *image = read_or_throw(path, channels);
    return true;
} catch (const std::bad_alloc &) {
    return COMPLAIN(error, "out of memory for its texels");
} catch (const std::exception &failure) {
    const char *cause = failure.what();
    return COMPLAIN(error, "%.*s", static_cast<int>(strcspn(cause, "\n")), cause);
}

static bool write_file(FILE *file, const char *format, const clustess_image *image,
                       clustess_error *error) try {
    /* Encoders seek, and the file may be a pipe. */
    OIIO::Filesystem::IOVecOutput bytes;
    const auto output = OIIO::ImageOutput::create(format, &bytes);
    if (!output)
        throw std::runtime_error(OIIO::geterror());
    const TypeDesc type = type_of(image->format);
    const ImageSpec spec(static_cast<int>(image->width), static_cast<int>(image->height),
                         static_cast<int>(image->channels), type);
    if (!output->open(format, spec) || !output->write_image(type, image->texels) ||
        !output->close())
        throw std::runtime_error(output->geterror());
    (void)fwrite(bytes.buffer().data(), 1, bytes.buffer().size(), file);
    return true;
} catch (const std::exception &failure) {
    return COMPLAIN(error, "cannot be encoded: %.200s", failure.what());
}

const image_module clustess_image_module = {read_file, write_file};
