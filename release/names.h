/* The files of a release. */
#ifndef PERFDB_RELEASE_NAMES_H
#define PERFDB_RELEASE_NAMES_H

#define RELEASE_DATABASE "perfdb.db"
#define RELEASE_COMPRESSED "perfdb.db.zst"
#define RELEASE_NOTICE "NOTICE"
#define RELEASE_CHECKSUMS "SHA256SUMS"

#endif
