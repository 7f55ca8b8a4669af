#include "isa/result.h"

void result_set_release(ResultSet *set) {
    ARRAY_RELEASE(&set->rows);
    ARRAY_RELEASE(&set->kernels);
    arena_release(&set->arena);
    *set = (ResultSet){0};
}
