#include "attach/rank.h"

#include <string.h>
#include <unistd.h>

#include "attach/process.h"
#include "base/common.h"
#include "base/units.h"

/* The log format has 16 bits for a node. */
#define MAX_RANKS 65536

/* Slurm comes last: under `sbatch`, every rank of an mpirun inherits SLURM_PROCID=0. */
static const struct {
	const char *number, *count;
} variables[] = {
	{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE" },
	{ "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE" },
	{ "PMI_RANK", "PMI_SIZE" },
	{ "PMIX_RANK", "SLURM_NTASKS" },
	{ "PALS_RANKID", "PMI_SIZE" },
	{ "SLURM_PROCID", "SLURM_NTASKS" },
};

/* A NULL environment is our own, whose file in /proc is closed to a program with capabilities. */
static const char *find_variable(const char *environment, const char *name)
{
	size_t length = strlen(name);

	if (!environment)
		return getenv(name);
	for (const char *entry = environment; *entry; entry += strlen(entry) + 1)
		if (!strncmp(entry, name, length) && entry[length] == '=')
			return entry + length + 1;
	return NULL;
}

static bool parse_number(const char *text, uint64_t limit, uint32_t *number)
{
	uint64_t value;

	if (!text || units_parse_count(text, &value) || value > limit)
		return false;
	*number = (uint32_t)value;
	return true;
}

static struct rank find_rank(const char *environment)
{
	struct rank rank = { 0 };

	for (size_t i = 0; !rank.known && i < ARRAY_SIZE(variables); i++) {
		rank.known = parse_number(find_variable(environment, variables[i].number),
					  MAX_RANKS - 1, &rank.number);
		if (rank.known)
			parse_number(find_variable(environment, variables[i].count), MAX_RANKS,
				     &rank.count);
	}
	return rank;
}

struct rank rank_of(pid_t reader)
{
	char *environment = process_environment(reader);
	struct rank rank = find_rank(environment ? environment : "");

	free(environment);
	return rank;
}

struct rank rank_own(void)
{
	return find_rank(NULL);
}

uint64_t rank_common_origin_ns(void)
{
	struct rank own = rank_own();
	struct process above = { .parent = getppid() };
	uint64_t boot_ns;
	struct rank rank;

	if (!own.known)
		return 0;
	/* Wrapper scripts and sudo are part of this rank. The launcher is the first that is not. */
	do {
		if (above.parent <= 1 || process_read(&above, above.parent))
			return 0;
		rank = rank_of(above.reader);
	} while ((rank.known && rank.number == own.number && rank.count == own.count) ||
		 !strcmp(above.name, "sudo"));
	boot_ns = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME);
	return boot_ns / NS_PER_MS * NS_PER_MS + process_started_ns(above.pid);
}
