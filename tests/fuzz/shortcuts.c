/* Looking for near misses among thousands of names would take most of a run, and teach it nothing. */
#include "base/text.h"

void __real_text_add_nearest(Buffer *buffer, const char *wanted, const TextList *names);
void __wrap_text_add_nearest(Buffer *buffer, const char *wanted, const TextList *names);

void __wrap_text_add_nearest(Buffer *buffer, const char *wanted, const TextList *names) {
    enum { ENOUGH = 8 };
    TextList few = *names;
    few.count = few.count < ENOUGH ? few.count : ENOUGH;
    __real_text_add_nearest(buffer, wanted, &few);
}
