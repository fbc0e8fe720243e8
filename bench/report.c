#include "report.h"

#include <stdio.h>

static double per_second(const result *found) {
    return 1e3 * (double)found->triangles / found->frame.median_ms;
}

static double per_triangle(const result *found) {
    return (double)found->bytes / (double)found->triangles;
}

static void print_text(const result *found) {
    printf("%-28s %9.3f ms (%.3f to %.3f)  %s, %s\n", found->name, found->frame.median_ms,
           found->frame.least_ms, found->frame.most_ms, found->device,
           found->is_checked ? "checked" : "unchecked");
    printf("    %llu faces, %llu triangles, %.4g million a second\n",
           (unsigned long long)found->faces, (unsigned long long)found->triangles,
           per_second(found) / 1e6);
    if (!found->bytes)
        return;
    printf("    %.2f bytes a triangle, %.2f times the %.3f ms of only writing them\n",
           per_triangle(found), found->frame.median_ms / found->floor.median_ms,
           found->floor.median_ms);
    if (found->is_kept)
        printf("    %d frames rewrite %.2f%% of their triangles, and %u of them are whole\n",
               FOLLOWED_FRAMES, 100 * found->rewritten_share, found->whole_frames);
    printf("    tables and scratch %.1f MB, built in %.0f ms\n",
           (double)found->resident_bytes / 1e6, found->build_ms);
    for (uint32_t stage = 0; clustess_stage_name(stage); stage++)
        printf("    %-24s %9.3f    (%.3f to %.3f)\n", clustess_stage_name(stage),
               found->stages[stage].median_ms, found->stages[stage].least_ms,
               found->stages[stage].most_ms);
}

static void print_timing(const char *key, timing time) {
    printf("\"%s\": {\"median_ms\": %.5f, \"least_ms\": %.5f, \"most_ms\": %.5f}", key,
           time.median_ms, time.least_ms, time.most_ms);
}

static void print_string(const char *key, const char *text) {
    printf("\"%s\": \"", key);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        printf(*at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    printf("\", ");
}

static void print_json(const result *found) {
    printf(" {");
    print_string("name", found->name);
    print_string("device", found->device);
    printf(
        "\"checked\": %s, \"faces\": %llu, \"triangles\": %llu, \"triangles_per_second\": %.0f, ",
        found->is_checked ? "true" : "false", (unsigned long long)found->faces,
        (unsigned long long)found->triangles, per_second(found));
    print_timing("frame", found->frame);
    if (found->is_kept)
        printf(", \"rewritten_share\": %.5f, \"whole_frames\": %u", found->rewritten_share,
               found->whole_frames);
    if (found->bytes) {
        printf(", \"bytes_per_triangle\": %.3f, \"times_floor\": %.3f, \"resident_bytes\": %llu, "
               "\"build_ms\": %.1f, ",
               per_triangle(found), found->frame.median_ms / found->floor.median_ms,
               (unsigned long long)found->resident_bytes, found->build_ms);
        print_timing("floor", found->floor);
        for (uint32_t stage = 0; clustess_stage_name(stage); stage++) {
            (void)fputs(stage ? ", " : ", \"stages\": {", stdout);
            print_timing(clustess_stage_name(stage), found->stages[stage]);
        }
        printf("}");
    }
    printf("}");
}

void add_result(report *self, const result *found) {
    if (self->is_json) {
        puts(self->count ? "," : "[");
        print_json(found);
    } else {
        print_text(found);
    }
    self->count++;
    (void)fflush(stdout);
}

void add_set_up_result(report *self, const set_up_result *found) {
    const unsigned long long meshes = found->meshes, faces = found->faces, patches = found->patches,
                             mesh_peak = found->mesh_peak_bytes, peak = found->peak_bytes;
    if (self->is_json) {
        printf("%s\n {", self->count ? "," : "[");
        print_string("name", found->name);
        print_string("device", found->device);
        printf("\"meshes\": %llu, \"faces\": %llu, \"patches\": %llu, \"mesh_peak_bytes\": %llu, "
               "\"peak_bytes\": %llu, \"build_ms\": %.1f}",
               meshes, faces, patches, mesh_peak, peak, found->milliseconds);
    } else {
        printf("%-28s %9.1f ms  %s\n", found->name, found->milliseconds, found->device);
        printf(
            "    %llu meshes, %llu faces, %llu patches; peak %.1f MB, and %.1f MB with a scene\n",
            meshes, faces, patches, (double)mesh_peak / 1e6, (double)peak / 1e6);
    }
    self->count++;
    (void)fflush(stdout);
}

void end_report(const report *self) {
    if (self->is_json)
        puts(self->count ? "\n]" : "[]");
}
