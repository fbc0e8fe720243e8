#include "request.h"

#include "io/list.h"

#include <stdlib.h>
#include <strings.h>

const char usage[] =
    "Usage: clustess tessellate CAGE.obj [-o OUT.obj|OUT.ply] [--no-weld] [--json]\n"
    "       clustess render CAGE.obj -o OUT.png [--view shaded|clusters|rates|patch-types]\n"
    "\n"
    "Rates (with none of these, a camera that frames the cage):\n"
    "  --rate N                    N segments on every edge\n"
    "  --edge-length L             segments about L units long\n"
    "  --pixels P                  segments about P pixels long (default 1)\n"
    "  --nested                    split large faces, follow the displacement, use powers of two\n"
    "  --flatness T                stop within T pixels, or units, of the surface\n"
    "  --min-rate N, --max-rate N  from 1 to 4096\n"
    "Camera:\n"
    "  --eye X,Y,Z --target X,Y,Z  where it is, and what it looks at\n"
    "  --fov DEGREES               vertical (default 45)\n"
    "  --orthographic HEIGHT       instead of perspective\n"
    "  --size WxH                  in pixels (default 1920x1080)\n"
    "  --hide TESTS                none, or any of frustum,back-facing,occluded (default\n"
    "                              frustum, where the camera sets the rates)\n"
    "  --hidden-rate N             for what those tests hide (default 1)\n"
    "Budget (rates are scaled down to fit):\n"
    "  --max-triangles N           (default 250000000)\n"
    "  --max-clusters N, --max-bytes N\n"
    "Cage:\n"
    "  --scheme catmark|loop|bilinear|none\n"
    "  --left-handed               its faces wind clockwise\n"
    "Displacement, by A times the map's value plus B:\n"
    "  --displace MAP --amplitude A  an image; <UDIM> in the name stands for its tiles\n"
    "  --bias B                    (default 0)\n"
    "  --along normal|object|tangent  the last two read a vector from three channels\n"
    "  --wrap U[,V]                each of repeat|clamp|mirror|black (default repeat)\n"
    "Back end:\n"
    "  --backend auto|cpu|cuda, --threads N\n"
    "  --deterministic             the same bytes on every run\n"
    "Frames:\n"
    "  --with LIST                 also compute any of normals,uvs, and write them to the mesh\n"
    "  --frames N                  N frames; the time is the median of all but the first\n"
    "  --fly-to X,Y,Z              the eye moves there evenly over those frames\n"
    "  --keep                      frames keep what has not changed; implies --nested\n"
    "Pictures only:\n"
    "  --look-from X,Y,Z           take the picture from here, but dice for the camera\n"
    "  --copies N [--shared]       N by N instances, with a tessellation each or one for all\n"
    "\n"
    "Exits with 0, with 1 for bad input or a failure, or with 2 for bad usage.\n";

enum {
    DEFAULT_MAX_TRIANGLES = 250000000,
    NESTED_FLAGS = CLUSTESS_DICING_NESTED | CLUSTESS_DICING_SPLIT_POLES,
    MAX_THREADS = 1024,
    MAX_COPIES = 1000,
    MAX_FRAMES = 1000000,
    MAX_IMAGE_SIDE = 16384
};

typedef struct parser {
    request *parsed;
    char **next, **end;
    const char *name, *attached_value;
    bool has_failed;
    clustess_error *error;
    bool has_rate, has_length, has_pixels, has_eye, has_target, has_lens, has_hide,
        has_displacement;
} parser;

#define REJECT(self, ...)                                                                          \
    ((self)->has_failed = (self)->has_failed || !COMPLAIN((self)->error, __VA_ARGS__))

static bool is_option(const parser *self, const char *name) {
    return strcmp(self->name, name) == 0;
}

static const char *take_text(parser *self) {
    const char *value = self->attached_value;
    self->attached_value = NULL;
    if (value || self->next < self->end)
        return value ? value : *self->next++;
    REJECT(self, "%s needs a value", self->name);
    return "";
}

static bool is_whole_in(double value, double most) {
    return value >= 1 && value <= most && value == floor(value);
}

/* False unless `text` is exactly `count` finite numbers between separators. */
static bool scan_numbers(const char *text, char separator, double *values, int count) {
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        values[i] = strtod(text, &end);
        if (end == text || !isfinite((float)values[i]) || *end != (i + 1 < count ? separator : 0))
            return false;
        text = end + 1;
    }
    return true;
}

static uint64_t take_whole(parser *self, uint64_t most) {
    const char *text = take_text(self);
    double value = 0;
    if (scan_numbers(text, 0, &value, 1) && is_whole_in(value, (double)most))
        return (uint64_t)value;
    REJECT(self, "%s takes a whole number from 1 to %llu, not \"%.60s\"", self->name,
           (unsigned long long)most, text);
    return 1;
}

static uint32_t take_rate(parser *self) {
    return (uint32_t)take_whole(self, CLUSTESS_MAX_RATE);
}

static float take_number(parser *self, float above, float below, const char *wanted) {
    const char *text = take_text(self);
    double value = 0;
    if (!scan_numbers(text, 0, &value, 1) || !((float)value > above && (float)value < below))
        REJECT(self, "%s takes %s, not \"%.60s\"", self->name, wanted, text);
    return (float)value;
}

static float take_positive(parser *self) {
    return take_number(self, 1e-37f, INFINITY, "a positive number");
}

static void take_position(parser *self, float position[3], bool *is_given) {
    const char *text = take_text(self);
    double values[3] = {0};
    if (!scan_numbers(text, ',', values, 3))
        REJECT(self, "%s takes three numbers as X,Y,Z, not \"%.60s\"", self->name, text);
    for (int i = 0; i < 3; i++)
        position[i] = (float)values[i];
    *is_given = true;
}

static void take_size(parser *self, clustess_view *view) {
    const char *text = take_text(self);
    double sides[2] = {0};
    if (scan_numbers(text, 'x', sides, 2) && is_whole_in(sides[0], MAX_IMAGE_SIDE) &&
        is_whole_in(sides[1], MAX_IMAGE_SIDE)) {
        view->width = (uint32_t)sides[0];
        view->height = (uint32_t)sides[1];
    } else {
        REJECT(self, "--size takes WxH, each from 1 to %d, not \"%.60s\"", MAX_IMAGE_SIDE, text);
    }
}

/* The position of the first `length` letters of `text` among `choices`, which bars separate. */
static uint32_t find_choice(parser *self, const char *text, size_t length, const char *choices) {
    uint32_t index = 0;
    for (const char *choice = choices;; choice++, index++) {
        if (strcspn(choice, "|") == length && strncmp(choice, text, length) == 0)
            return index;
        choice += strcspn(choice, "|");
        if (!*choice)
            break;
    }
    REJECT(self, "%s takes %s, not \"%.60s\"", self->name, choices, text);
    return 0;
}

static uint32_t take_choice(parser *self, const char *choices) {
    const char *text = take_text(self);
    return find_choice(self, text, strlen(text), choices);
}

/* A list of choices between commas, as a bit for each. */
static uint32_t take_choices(parser *self, const char *choices) {
    uint32_t chosen = 0;
    for (const char *text = take_text(self);; text++) {
        const size_t length = strcspn(text, ",");
        chosen |= 1u << find_choice(self, text, length, choices);
        text += length;
        if (!*text)
            return chosen;
    }
}

static uint32_t take_attributes(parser *self) {
    const uint32_t chosen = take_choices(self, "normals|uvs");
    return (chosen & 1 ? CLUSTESS_BUDGET_NORMALS : 0u) | (chosen & 2 ? CLUSTESS_BUDGET_UVS : 0u);
}

static bool parse_rate_option(parser *self) {
    clustess_dicing *dicing = &self->parsed->dicing;
    if (is_option(self, "--rate")) {
        dicing->rate = take_rate(self);
        self->has_rate = true;
    } else if (is_option(self, "--edge-length") || is_option(self, "--pixels")) {
        dicing->segment_length = take_positive(self);
        *(is_option(self, "--pixels") ? &self->has_pixels : &self->has_length) = true;
    } else if (is_option(self, "--flatness")) {
        dicing->flatness = take_positive(self);
    } else if (is_option(self, "--min-rate")) {
        self->parsed->budget.min_rate = take_rate(self);
    } else if (is_option(self, "--max-rate")) {
        dicing->max_rate = take_rate(self);
    } else if (is_option(self, "--hidden-rate")) {
        dicing->hidden_rate = take_rate(self);
    } else if (is_option(self, "--hide")) {
        dicing->visibility = take_choices(self, "none|frustum|back-facing|occluded") >> 1;
        self->has_hide = true;
    } else {
        return false;
    }
    return true;
}

static bool parse_camera_option(parser *self) {
    clustess_camera *camera = &self->parsed->camera;
    if (is_option(self, "--eye"))
        take_position(self, camera->eye, &self->has_eye);
    else if (is_option(self, "--target"))
        take_position(self, camera->target, &self->has_target);
    else if (is_option(self, "--fly-to"))
        take_position(self, self->parsed->destination, &self->parsed->flies);
    else if (is_option(self, "--fov"))
        camera->fov_degrees = take_number(self, 0, 180, "degrees between 0 and 180");
    else if (is_option(self, "--orthographic"))
        camera->orthographic_height = take_positive(self);
    else if (is_option(self, "--size"))
        take_size(self, &self->parsed->view);
    else
        return false;
    return self->has_lens = true;
}

/* One for both directions, or U's and V's with a comma between. */
static void take_wraps(parser *self, clustess_displacement *displacement) {
    static const char choices[] = "repeat|clamp|mirror|black";
    const char *text = take_text(self), *comma = strchr(text, ','),
               *last = comma ? comma + 1 : text;
    displacement->wrap_u = (clustess_wrap)find_choice(self, text, strcspn(text, ","), choices);
    displacement->wrap_v = (clustess_wrap)find_choice(self, last, strlen(last), choices);
}

static bool parse_displacement_option(parser *self) {
    clustess_displacement *displacement = &self->parsed->displacement;
    if (is_option(self, "--displace"))
        self->parsed->displacement_path = take_text(self);
    else if (is_option(self, "--amplitude"))
        displacement->scale = take_number(self, -INFINITY, INFINITY, "a number");
    else if (is_option(self, "--bias"))
        displacement->bias = take_number(self, -INFINITY, INFINITY, "a number");
    else if (is_option(self, "--along"))
        displacement->kind = (clustess_displacement_kind)take_choice(self, "normal|object|tangent");
    else if (is_option(self, "--wrap"))
        take_wraps(self, displacement);
    else
        return false;
    return self->has_displacement = true;
}

static bool parse_common_option(parser *self) {
    const uint64_t most = (uint64_t)1 << 53;
    request *parsed = self->parsed;
    if (is_option(self, "-o") || is_option(self, "--output"))
        parsed->output_path = take_text(self);
    else if (is_option(self, "--json"))
        parsed->prints_json = true;
    else if (is_option(self, "--backend"))
        parsed->context.backend = (clustess_backend)take_choice(self, "auto|cpu|cuda");
    else if (is_option(self, "--threads"))
        parsed->context.thread_count = (uint32_t)take_whole(self, MAX_THREADS);
    else if (is_option(self, "--deterministic"))
        parsed->dicing.flags |= CLUSTESS_DICING_DETERMINISTIC;
    else if (is_option(self, "--nested"))
        parsed->dicing.flags |= NESTED_FLAGS;
    else if (is_option(self, "--keep"))
        parsed->budget.flags |= CLUSTESS_BUDGET_KEPT;
    else if (is_option(self, "--frames"))
        parsed->frames = (uint32_t)take_whole(self, MAX_FRAMES);
    else if (is_option(self, "--with"))
        parsed->budget.flags |= take_attributes(self);
    else if (is_option(self, "--scheme"))
        parsed->scheme = (clustess_scheme)take_choice(self, "catmark|loop|bilinear|none");
    else if (is_option(self, "--left-handed"))
        parsed->is_left_handed = true;
    else if (is_option(self, "--max-triangles"))
        parsed->budget.limits.triangles = take_whole(self, most);
    else if (is_option(self, "--max-clusters"))
        parsed->budget.limits.clusters = take_whole(self, most);
    else if (is_option(self, "--max-bytes"))
        parsed->budget.limits.bytes = take_whole(self, most);
    else
        return false;
    return true;
}

static bool parse_command_option(parser *self) {
    request *parsed = self->parsed;
    const bool renders = parsed->action == COMMAND_RENDER;
    if (!renders && is_option(self, "--no-weld"))
        parsed->welds = false;
    else if (renders && is_option(self, "--view"))
        parsed->style = (preview_style)take_choice(self, "shaded|clusters|rates|patch-types");
    else if (renders && is_option(self, "--look-from"))
        take_position(self, parsed->onlooker, &parsed->has_onlooker);
    else if (renders && is_option(self, "--copies"))
        parsed->copies = (uint32_t)take_whole(self, MAX_COPIES);
    else if (renders && is_option(self, "--shared"))
        parsed->shares_tessellation = true;
    else
        return false;
    return true;
}

static void parse_argument(parser *self, const char *command_name) {
    char *argument = *self->next++;
    if (argument[0] != '-') {
        if (self->parsed->cage_path)
            REJECT(self, "%s takes one cage, so what is \"%.60s\"?", command_name, argument);
        self->parsed->cage_path = argument;
        return;
    }
    char *equals = strchr(argument, '=');
    if (equals)
        *equals = '\0';
    self->name = argument;
    self->attached_value = equals ? equals + 1 : NULL;
    if (!parse_rate_option(self) && !parse_camera_option(self) && !parse_common_option(self) &&
        !parse_displacement_option(self) && !parse_command_option(self))
        REJECT(self, "%s has no option %.60s", command_name, argument);
    if (self->attached_value)
        REJECT(self, "%s takes no value", argument);
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static void settle_output(parser *self) {
    request *parsed = self->parsed;
    const char *path = parsed->output_path;
    parsed->writes_ply = path && has_extension(path, ".ply");
    if (!parsed->cage_path)
        REJECT(self, "no cage is named");
    if (parsed->action == COMMAND_RENDER && !(path && has_extension(path, ".png")))
        REJECT(self, "render needs -o with a .png file");
    if (parsed->action == COMMAND_TESSELLATE && path && !parsed->writes_ply &&
        !has_extension(path, ".obj"))
        REJECT(self, "tessellate writes .obj or .ply files, not \"%.60s\"", path);
}

static void settle_rates(parser *self) {
    request *parsed = self->parsed;
    /* With fixed rates, a camera can still take the picture or hide things. */
    const bool camera_sets_rates =
        self->has_pixels || (self->has_lens && parsed->action != COMMAND_RENDER && !self->has_hide);
    if (self->has_rate + self->has_length + camera_sets_rates > 1)
        REJECT(self, "choose one of --rate, --edge-length and a camera");
    if (self->has_eye != self->has_target)
        REJECT(self, "--eye and --target go together");
    if (self->has_eye &&
        point_distance(point_from(parsed->camera.eye), point_from(parsed->camera.target)) == 0)
        REJECT(self, "--eye and --target are the same point");
    if (self->has_displacement && (!parsed->displacement_path || isnan(parsed->displacement.scale)))
        REJECT(self, "--displace and --amplitude go together");
    if (parsed->budget.min_rate > parsed->dicing.max_rate)
        REJECT(self, "--min-rate is above --max-rate");
    if (parsed->flies && parsed->frames < 2)
        REJECT(self, "--fly-to needs --frames, with 2 or more");
    parsed->dicing.flags |= is_kept(parsed) ? NESTED_FLAGS : 0;
    parsed->has_camera = self->has_eye;
    parsed->dicing.mode = self->has_rate     ? CLUSTESS_RATE_UNIFORM
                          : self->has_length ? CLUSTESS_RATE_WORLD
                                             : CLUSTESS_RATE_SCREEN;
    if (!self->has_hide)
        parsed->dicing.visibility =
            parsed->dicing.mode == CLUSTESS_RATE_SCREEN ? CLUSTESS_HIDE_OUTSIDE_FRUSTUM : 0;
    parsed->has_triangle_limit = parsed->budget.limits.triangles;
    if (!parsed->has_triangle_limit)
        parsed->budget.limits.triangles = DEFAULT_MAX_TRIANGLES;
}

bool parse_request(int count, char **arguments, request *parsed, clustess_error *error) {
    *parsed = (request){.welds = true,
                        .context = clustess_context_defaults(),
                        .dicing = clustess_dicing_defaults(),
                        .budget = clustess_budget_defaults(),
                        .view = clustess_view_defaults(),
                        .camera = clustess_camera_defaults(),
                        .copies = 1,
                        .frames = 1,
                        .displacement = clustess_displacement_defaults()};
    parsed->displacement.scale = NAN;
    for (int i = 1; i < count; i++) {
        const bool wants_version = strcmp(arguments[i], "--version") == 0;
        if (wants_version || strcmp(arguments[i], "--help") == 0 ||
            strcmp(arguments[i], "-h") == 0) {
            parsed->action = wants_version ? COMMAND_VERSION : COMMAND_HELP;
            return true;
        }
    }
    if (count < 2)
        return COMPLAIN(error, "name a command: tessellate or render");
    parser self = {.parsed = parsed,
                   .next = arguments + 2,
                   .end = arguments + count,
                   .name = "the command",
                   .error = error};
    parsed->action =
        (command)find_choice(&self, arguments[1], strlen(arguments[1]), "tessellate|render");
    while (self.next < self.end)
        parse_argument(&self, arguments[1]);
    settle_output(&self);
    settle_rates(&self);
    return !self.has_failed;
}
