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

static bool find_number(const char *environment, const char *name, uint64_t limit, uint32_t *number)
{
	size_t length = strlen(name);
	uint64_t value;

	for (const char *entry = environment; *entry; entry += strlen(entry) + 1) {
		if (!strncmp(entry, name, length) && entry[length] == '=' &&
		    !units_parse_count(entry + length + 1, &value) && value <= limit) {
			*number = (uint32_t)value;
			return true;
		}
	}
	return false;
}

struct rank rank_of(pid_t reader)
{
	char *environment = process_environment(reader);
	struct rank rank = { 0 };

	for (size_t i = 0; environment && !rank.known && i < ARRAY_SIZE(variables); i++) {
		rank.known =
			find_number(environment, variables[i].number, MAX_RANKS - 1, &rank.number);
		if (rank.known)
			find_number(environment, variables[i].count, MAX_RANKS, &rank.count);
	}
	free(environment);
	return rank;
}

uint64_t rank_common_origin_ns(void)
{
	struct rank own = rank_of(getpid());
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
