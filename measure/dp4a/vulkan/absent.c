/* Takes the back end's place in a build that found no Vulkan headers or no shader compiler. */
#include "measure/dp4a/engine.h"

#if !defined(PERFDB_VULKAN)
static const char reason[] = "perfdb was built without the Vulkan headers or glslangValidator";

void dp4a_vulkan_list(Buffer *found) {
    buffer_format(found, "; no Vulkan (%s)", reason);
}

bool dp4a_vulkan_measure(const Dp4aJob *job, Error *error) {
    (void)error;
    run_add_detail(job->run, "vulkan", "not run: %s", reason);
    return true;
}
#endif
