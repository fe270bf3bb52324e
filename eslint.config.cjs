// `make lint` runs this with the set-up's packages on NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
	js.configs.recommended,
	{
		rules: {
			eqeqeq: "error",
			"no-shadow": "error",
			"no-var": "error",
			"prefer-const": "error",
		},
	},
	{
		files: ["user/export/page/*.js"],
		languageOptions: { globals: globals.browser },
		rules: {
			// Names from a log must stay text.
			"no-restricted-properties": [
				"error",
				{ property: "innerHTML" },
				{ property: "insertAdjacentHTML" },
			],
		},
	},
	{ files: ["tests/**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
