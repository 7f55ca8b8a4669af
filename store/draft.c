#include "store/draft.h"

#include "base/file.h"
#include "base/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOCK_RETRY_MILLISECONDS = 50 };

static bool fail_to_write(const Draft *draft, Error *error) {
    return FAIL(error, ERROR_ENVIRONMENT, "cannot write %s: %s. %s", draft->target, strerror(errno),
                errno == ENOSPC || errno == EDQUOT ? "Free some space" : "Name a writable place");
}

static bool take_lock(Draft *draft, ProgressFunction progress, Error *error) {
    for (bool announced = false; interrupt_check(error); announced = true) {
        draft->descriptor = file_claim(draft->path);
        draft->is_open = draft->descriptor >= 0;
        if (draft->is_open || errno != EWOULDBLOCK)
            return draft->is_open || fail_to_write(draft, error);
        if (!announced)
            progress_notice(progress, "waiting for another perfdb that is writing this database");
        poll(NULL, 0, LOCK_RETRY_MILLISECONDS);
    }
    return false;
}

bool draft_open(Draft *draft, const char *target, Arena *arena, ProgressFunction progress, Error *error) {
    char *const resolved = realpath(target, NULL);
    if (!resolved && errno == ENOMEM)
        return FAIL_MEMORY(error);
    draft->target = arena_copy_text(arena, resolved ? resolved : target);
    free(resolved);
    draft->path = arena_format(arena, "%s.draft", draft->target);
    if (!arena_check(arena, error) || !file_make_parents(draft->target, error))
        return false;
    if (access(draft->target, W_OK) != 0 && errno != ENOENT)
        return fail_to_write(draft, error);
    return take_lock(draft, progress, error);
}

bool draft_write(const Draft *draft, Span contents, Error *error) {
    return file_write_all(draft->descriptor, contents) || fail_to_write(draft, error);
}

bool draft_publish(Draft *draft, Error *error) {
    if (!file_publish(draft->descriptor, draft->path, draft->target, true))
        return fail_to_write(draft, error);
    close(draft->descriptor);
    draft->is_open = false;
    return true;
}

void draft_discard(Draft *draft) {
    if (!draft->is_open)
        return;
    unlink(draft->path);
    close(draft->descriptor);
    draft->is_open = false;
}
