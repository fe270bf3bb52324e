#include "capture/frames.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OWN_PREFIX "proftrace_"
#define MAX_NAME_BYTES 200

struct place {
	const char *file;
	int line;
};

/* The C++ library is loaded only for a program that has such names. */
static char *demangle(const char *name)
{
	static char *(*demangler)(const char *, char *, size_t *, int *);
	static bool looked;

	if (strncmp(name, "_Z", 2) != 0 || strlen(name) > 1024)
		return NULL;
	if (!looked) {
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

		*(void **)&demangler = library ? dlsym(library, "__cxa_demangle") : NULL;
		looked = true;
	}
	return demangler ? demangler(name, NULL, NULL, NULL) : NULL;
}

static void print_frame(FILE *out, const char *name, struct place place, const char *module)
{
	char *plain = demangle(name);

	/* The probe's own frames are the same for every wait. */
	if (strncmp(plain ? plain : name, OWN_PREFIX, strlen(OWN_PREFIX)) != 0) {
		fprintf(out, "%.*s ", MAX_NAME_BYTES, plain ? plain : name);
		if (place.file)
			fprintf(out, "(%.*s:%d)\n", MAX_NAME_BYTES, basename(place.file),
				place.line);
		else
			fprintf(out, "(%s)\n", module);
	}
	free(plain);
}

/* clang writes no index of address ranges, without which libdw finds no unit. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
	Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);

	if (unit && dwarf_haspc(unit, address - *bias) > 0)
		return unit;
	for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
		if (dwarf_haspc(unit, address - *bias) > 0)
			break;
	return unit;
}

static const char *function_name(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));

	if (!name)
		name = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_name, &attribute));
	return name ? name : "?";
}

static struct place call_site(Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word file;
	Dwarf_Word line;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) ||
	    dwarf_getsrcfiles(unit, &files, NULL))
		return (struct place){ 0 };
	return (struct place){ dwarf_filesrc(files, file, NULL, NULL), (int)line };
}

/* Prints the functions that were inlined at the address, and returns the place in the real one. */
static struct place print_inlined(FILE *out, Dwarf_Die *unit, Dwarf_Addr address,
				  const char *module)
{
	Dwarf_Line *line = dwarf_getsrc_die(unit, address);
	struct place place = { line ? dwarf_linesrc(line, NULL, NULL) : NULL, 0 };
	Dwarf_Die *innermost = NULL;
	Dwarf_Die *scopes = NULL;
	int count = dwarf_getscopes(unit, address, &innermost) > 0 ?
			    dwarf_getscopes_die(innermost, &scopes) :
			    0;

	dwarf_lineno(line, &place.line);
	for (int i = 0; i < count; i++) {
		if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine) {
			print_frame(out, function_name(&scopes[i]), place, module);
			place = call_site(unit, &scopes[i]);
		}
	}
	free(innermost);
	free(scopes);
	return place;
}

static void print_address(FILE *out, Dwfl_Module *module, Dwarf_Addr address)
{
	Dwarf_Addr start;
	Dwarf_Addr bias;
	const char *file = dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL);
	Dwarf_Die *unit = find_unit(module, address, &bias);
	struct place place =
		unit ? print_inlined(out, unit, address - bias, file) : (struct place){ 0 };
	const char *name = dwfl_module_addrname(module, address);

	if (name)
		print_frame(out, name, place, file);
	else
		fprintf(out, "%s+0x%" PRIx64 "\n", file, address - start);
}

char *frames_describe(Dwfl *dwfl, Dwarf_Addr address)
{
	Dwfl_Module *module = dwfl_addrmodule(dwfl, address);
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return NULL;
	if (module)
		print_address(out, module, address);
	else
		fprintf(out, "0x%" PRIx64 "\n", address);
	fclose(out);
	return text;
}
