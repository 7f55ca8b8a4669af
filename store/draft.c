#include "store/draft.h"

#include "base/file.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCK_RETRY_MILLISECONDS = 50 };

static bool fail_to_write(const Draft *draft, Error *error) {
    return FAIL(error, ERROR_ENVIRONMENT, "cannot write %s: %s. Name a writable place", draft->target,
                strerror(errno));
}

/* The writer before us may have renamed or removed the file while we waited for its lock. */
static bool is_still_at(int descriptor, const char *path) {
    struct stat held;
    struct stat named;
    return fstat(descriptor, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino &&
           held.st_dev == named.st_dev;
}

static bool take_lock(Draft *draft, ProgressFunction progress, Error *error) {
    for (bool announced = false; interrupt_check(error);) {
        const int descriptor = open(draft->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor < 0)
            return fail_to_write(draft, error);
        /* Not fcntl: its locks would go when SQLite closes the same file. */
        const int cause = flock(descriptor, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
        if (cause == 0 && is_still_at(descriptor, draft->path)) {
            draft->descriptor = descriptor;
            draft->is_open = true;
            return true;
        }
        close(descriptor);
        errno = cause;
        if (cause != 0 && cause != EWOULDBLOCK && cause != EINTR)
            return fail_to_write(draft, error);
        if (!announced)
            progress_notice(progress, "waiting for another perfdb that is writing this database");
        announced = true;
        poll(NULL, 0, LOCK_RETRY_MILLISECONDS);
    }
    return false;
}

bool draft_open(Draft *draft, const char *target, Arena *arena, ProgressFunction progress, Error *error) {
    char *const resolved = realpath(target, NULL);
    draft->target = arena_copy_text(arena, resolved ? resolved : target);
    free(resolved);
    draft->path = arena_format(arena, "%s.draft", draft->target);
    if (!arena_check(arena, error) || !file_make_parents(draft->target, error))
        return false;
    if (access(draft->target, W_OK) != 0 && errno != ENOENT)
        return fail_to_write(draft, error);
    if (!take_lock(draft, progress, error))
        return false;
    return ftruncate(draft->descriptor, 0) == 0 || fail_to_write(draft, error);
}

bool draft_write(const Draft *draft, Span contents, Error *error) {
    return file_write_all(draft->descriptor, contents) || fail_to_write(draft, error);
}

bool draft_publish(Draft *draft, Error *error) {
    struct stat original;
    if (stat(draft->target, &original) == 0)
        fchmod(draft->descriptor, original.st_mode & 0777);
    if (fsync(draft->descriptor) != 0 || rename(draft->path, draft->target) != 0)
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
