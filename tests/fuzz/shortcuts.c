/* Two searches through every name in the database would take most of a run, and teach it nothing. */
#include "base/text.h"
#include "store/forms.h"

bool __real_forms_find(const Reader *reader, FormKey key, const char *text, Arena *arena, FormList *forms,
                       Error *error);
bool __wrap_forms_find(const Reader *reader, FormKey key, const char *text, Arena *arena, FormList *forms,
                       Error *error);

/* SQLite reads a glob, not we. */
bool __wrap_forms_find(const Reader *reader, FormKey key, const char *text, Arena *arena, FormList *forms,
                       Error *error) {
    return key == FORMS_BY_GLOB ? __real_forms_find(reader, FORMS_BY_MNEMONIC, "fmla", arena, forms, error)
                                : __real_forms_find(reader, key, text, arena, forms, error);
}

void __real_text_add_nearest(Buffer *buffer, const char *wanted, const TextList *names);
void __wrap_text_add_nearest(Buffer *buffer, const char *wanted, const TextList *names);

void __wrap_text_add_nearest(Buffer *buffer, const char *wanted, const TextList *names) {
    enum { ENOUGH = 8 };
    TextList few = *names;
    few.count = few.count < ENOUGH ? few.count : ENOUGH;
    __real_text_add_nearest(buffer, wanted, &few);
}
