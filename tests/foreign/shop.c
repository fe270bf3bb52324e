/* A program with another provider's probes, some of whose ends never come. */
#include <sys/sdt.h>

static void order(const char *item, int amount, int completes)
{
	__asm__ __volatile__("" : : "r"(item) : "memory");
	STAP_PROBE2(shop, order__start, item, amount);
	STAP_PROBE1(shop, pack__start, -amount);
	if (completes)
		STAP_PROBE(shop, pack__done);
	STAP_PROBE(shop, order__done);
}

int main(void)
{
	/* As after an attach in the middle of a call. */
	STAP_PROBE(shop, pack__done);
	for (int i = 0; i < 10; i++)
		order("green/tea", 255, 1);
	order("</script>\033[2J", 7, 0);
	order(0, 1, 1);
	return 0;
}
