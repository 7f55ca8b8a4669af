/* A clock for deadlines and progress. */
#ifndef PERFDB_BASE_CLOCK_H
#define PERFDB_BASE_CLOCK_H

/* Seconds since an arbitrary moment; never goes back. */
double clock_seconds(void);

#endif
