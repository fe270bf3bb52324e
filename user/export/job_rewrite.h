/* A job whose output is one new log for each of its logs. */
#ifndef EXPORT_JOB_REWRITE_H
#define EXPORT_JOB_REWRITE_H

#include "export/job.h"

/* `version` is 0 to keep each log's. Returns as the functions of job.h do. */
int job_rewrite(struct job *job, unsigned int version);

#endif
