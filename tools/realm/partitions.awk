# Turns lines of "mangled name TAB demangled name" into the list that partitions.cc includes.

BEGIN {
	FS = "\t"
	kind["compute_union"] = "UNION"
	kind["compute_unions"] = "UNIONS"
	kind["compute_intersection"] = "INTERSECTION"
	kind["compute_intersections"] = "INTERSECTIONS"
	kind["compute_difference"] = "DIFFERENCE"
	kind["compute_differences"] = "DIFFERENCES"
	kind["create_equal_subspace"] = "EQUAL"
	kind["create_equal_subspaces"] = "EQUAL"
	kind["create_weighted_subspaces"] = "WEIGHTS"
	kind["create_subspaces_by_field"] = "BY_FIELD"
	kind["create_subspaces_by_image"] = "IMAGE"
	kind["create_subspaces_by_image_with_difference"] = "IMAGE"
	kind["create_subspaces_by_preimage"] = "PREIMAGE"
	kind["create_association"] = "ASSOCIATION"
}

{
	signature = $2
	while (gsub(/<[^<>]*>/, "", signature))
		;
	if (signature !~ /Realm::IndexSpace::[a-z_]*\(.*ProfilingRequestSet const&, Realm::Event\)/)
		next
	name = signature
	sub(/\(.*/, "", name)
	sub(/.*::/, "", name)
	# The arguments before the last two, and `this`.
	words = gsub(/,/, ",", signature) - 1 + (signature ~ / const$/)
	if (name in kind)
		printf "PARTITION(partition_%d, %s%s, %d, \"%s\")\n", ++count, kind[name],
		       words == 2 ? "_REDUCTION" : "", words, $1
}
