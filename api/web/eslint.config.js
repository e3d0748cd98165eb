import js from "@eslint/js";

const takeHTML = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the browser's names.
      "max-len": ["error", 120],
      eqeqeq: "error",
      "prefer-const": "error",
      "no-eval": "error",
      // Users' text stays text.
      "no-restricted-properties": ["error", ...takeHTML.map((property) => ({ property }))],
    },
  },
];
