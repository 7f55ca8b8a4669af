/* Downloads one file into memory. libcurl is loaded on the first call, so that no other command pays for it.
 */
#ifndef PERFDB_RELEASE_DOWNLOAD_H
#define PERFDB_RELEASE_DOWNLOAD_H

#include "base/buffer.h"
#include "base/progress.h"

typedef struct {
    size_t limit;    /* of a file, in bytes */
    int64_t seconds; /* to connect, and for a transfer to stand still */
    int64_t retries; /* after a failure that may pass */
    ProgressFunction progress;
} DownloadSettings;

/* Start from {0}; the caller releases `contents`. */
typedef struct {
    Buffer contents;
    bool is_missing; /* it failed because there is no such file, or an empty one */
} Download;

bool download_url(const char *url, const DownloadSettings *settings, Download *download, Error *error);

#endif
