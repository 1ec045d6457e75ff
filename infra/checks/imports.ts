import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { parseSync, Visitor } from "oxc-parser";

interface Zone {
  name: string;
  files: RegExp;
  packages: string[];
  /** Runs in a browser, or does no I/O. */
  withoutNode?: true;
}

interface Import {
  specifier: string;
  dynamic: boolean;
  offset: number;
}

const PURE = ["core", "contracts"];
const BACK_END = ["services", "db", "sandbox", "egress", ...PURE];

/** The first zone that matches a file holds it. */
const ZONES: Zone[] = [
  { name: "contracts", files: /^packages\/contracts\//, packages: [], withoutNode: true },
  { name: "core", files: /^packages\/core\//, packages: ["contracts"], withoutNode: true },
  { name: "db, sandbox and egress", files: /^packages\/(db|sandbox|egress)\//, packages: PURE },
  { name: "services", files: /^packages\/services\//, packages: BACK_END },
  { name: "testkit", files: /^packages\/testkit\//, packages: BACK_END },
  { name: "the runner", files: /^apps\/runner\//, packages: PURE },
  {
    name: "browser code",
    files: /^apps\/web\/src\/(features|components|lib)(\/|$)/,
    packages: PURE,
    withoutNode: true,
  },
  { name: "operator code", files: /^apps\/cli\/src\/(operator|local)\//, packages: [...BACK_END, "testkit"] },
  { name: "the CLI's client code", files: /^apps\/cli\//, packages: PURE },
  { name: "servers", files: /^apps\/(web|gateway|worker)\//, packages: BACK_END },
];

/** Tests may reach anywhere. */
export function isSource(file: string): boolean {
  return /^(apps|packages)\/[^/]+\/(?!test\/|sample\/).*\.[cm]?[jt]sx?$/.test(file);
}

function importsOf(file: string, source: string): Import[] {
  const found: Import[] = [];
  const add = (node: { start: number; value?: unknown } | null, dynamic = false): void => {
    if (typeof node?.value === "string") found.push({ specifier: node.value, dynamic, offset: node.start });
  };
  new Visitor({
    ImportDeclaration: (node) => add(node.source),
    ExportNamedDeclaration: (node) => add(node.source),
    ExportAllDeclaration: (node) => add(node.source),
    TSImportType: (node) => add(node.source),
    ImportExpression: (node) => add(node.source, true),
  }).visit(parseSync(file, source).program);
  return found;
}

const zoneOf = (file: string): Zone | undefined => ZONES.find(({ files }) => files.test(file));
const workspaceOf = (file: string): string => file.split("/", 2).join("/");

function pathFault(zone: Zone, file: string, target: string, dynamic: boolean): string | null {
  if (workspaceOf(target) !== workspaceOf(file)) return "a path may not leave its workspace; import the package";
  const other = zoneOf(target);
  if (!other || other.packages.every((name) => zone.packages.includes(name))) return null;
  if (zone.withoutNode) return `${zone.name} may not import from ${other.name}`;
  return dynamic ? null : `${zone.name} may load ${other.name} only with import()`;
}

function fault(zone: Zone, file: string, { specifier, dynamic }: Import): string | null {
  if (specifier.startsWith(".")) return pathFault(zone, file, posix.join(posix.dirname(file), specifier), dynamic);
  if (specifier.startsWith("@/")) {
    return pathFault(zone, file, posix.join(workspaceOf(file), "src", specifier.slice(2)), dynamic);
  }
  if (zone.withoutNode && isBuiltin(specifier)) return `${zone.name} may not use Node's modules`;
  // The linter's rule against dialling out cannot see what is taken from these in this way.
  if (dynamic && /^node:(net|http)$/.test(specifier)) return "import by name what is needed of it";
  const name = /^@remit\/([^/]+)/.exec(specifier)?.[1];
  if (name === undefined || zone.packages.includes(name)) return null;
  return `${zone.name} may import ${zone.packages.length > 0 ? `only ${zone.packages.join(", ")}` : "no other package"}`;
}

/** One line for each import that runs against apps → services → db, sandbox, egress → core → contracts. */
export function importFaults(file: string, source: string): string[] {
  const zone = zoneOf(file);
  if (!zone) return [`${file}: its workspace has no place in the import order; add one in infra/checks/imports.ts`];
  return importsOf(file, source).flatMap((one) => {
    const message = fault(zone, file, one);
    return message ? `${file}:${source.slice(0, one.offset).split("\n").length}: ${one.specifier}: ${message}` : [];
  });
}
