/* The forms in which a report is written. */
#ifndef PERFDB_QUERY_FORMAT_H
#define PERFDB_QUERY_FORMAT_H

typedef enum { FORMAT_TABLE, FORMAT_JSON, FORMAT_CSV } ReportFormat;

#endif
