"""Only a name that the project defined can go stale."""

import pytest

import agent_notes
from agent_notes.source import ownership
from drivers.code import LOGS
from drivers.notes import decision

FOREIGN = [
    ("a.ts", 'import {\n  type Other,\n  TideTable,\n} from "sea"\nlet t: TideTable = make()', "TideTable"),
    ("a.ts", 'export { TideTable } from "sea"', "TideTable"),
    ("a.js", 'const {\n  readTide,\n} = require("sea")', "readTide"),
    ("a.js", 'const TideTable = require("sea")', "TideTable"),
    ("a.js", "const copy = structuredClone(tide)", "structuredClone"),
    ("a.js", "beforeEach(() => {", "beforeEach"),
    ("a.tsx", "<Chart onHover={show} />", "onHover"),
    ("a.py", "from sea import (\n    read_tide,\n)\nread_tide()", "read_tide"),
    ("a.py", "import sea\nclass Port(sea.TideTable):\n    pass", "TideTable"),
    ("a.py", "sea.get(url, allow_redirects=True)", "allow_redirects"),
    ("a.py", "self.assertEqual(a, b)", "assertEqual"),
    ("a.py", 'patch("sea.TideTable")  # A TideTable = slow', "TideTable"),
    ("a.go", "func wait(group *sync.WaitGroup) {", "WaitGroup"),
    ("a.go", "var group = sync.WaitGroup{}", "WaitGroup"),
    ("a.rs", "use sea::{\n    TideTable,\n};\nimpl TideTable for Port {", "TideTable"),
    ("a.rs", "let table = sea::TideTable::new();", "TideTable"),
    ("A.java", "import sea.TideTable;\nprivate TideTable table;", "TideTable"),
    ("A.cs", "private readonly HttpClient client = new HttpClient();", "HttpClient"),
    ("a.c", "CURL *h = curl_easy_init();\ncurl_easy_init();", "curl_easy_init"),
    ("a.c", "set(h, CURLOPT_URL, url);", "CURLOPT_URL"),
    ("a.c", "struct sockaddr_in address;", "sockaddr_in"),
    ("a.rb", "class Port < Sea::TideTable", "TideTable"),
    ("a.php", "use Sea\\TideTable;", "TideTable"),
    ("a.elm", "import Sea exposing (readTide)", "readTide"),
    ("Cargo.toml", '[dependencies]\nserde_json = "1"', "serde_json"),
    ("requirements.txt", "typing_extensions", "typing_extensions"),
]
OWN = [
    ("a.py", "class Port:\n    max_draught: int", "max_draught"),
    ("a.py", "self.max_draught = 3", "max_draught"),
    ("a.py", "def berth(ship, max_draught=3):", "max_draught"),
    ("a.py", "def berth(\n    max_draught=3,\n):", "max_draught"),
    ("a.py", 'depth = settings["max_draught"]', "max_draught"),
    ("a.py", 'os.environ.get("PORT_DEPTH")', "PORT_DEPTH"),
    ("a.py", 'run("SELECT max_draught FROM ports")', "max_draught"),
    ("a.ts", "const depth = process.env.PORT_DEPTH", "PORT_DEPTH"),
    ("a.ts", "interface Port { readonly maxDraught?: number }", "maxDraught"),
    ("a.ts", "class Port {\n  async findBerth(ship: Ship): Promise<void> {", "findBerth"),
    ("a.ts", "export class TideTable extends Base {", "TideTable"),
    ("a.ts", "enum Tide { LowWater, HighWater }", "HighWater"),
    ("a.go", "type Port struct {\n\tMaxDraught int\n}", "MaxDraught"),
    ("a.go", "func (p *Port) FindBerth() {", "FindBerth"),
    ("a.rs", "enum Tide {\n    HighWater(u8),\n}", "HighWater"),
    ("A.java", "private final int maxDraught;", "maxDraught"),
    ("A.cs", "public int MaxDraught { get; set; }", "MaxDraught"),
    ("a.c", "#define MAX_DRAUGHT 3", "MAX_DRAUGHT"),
    ("a.c", "static char *find_berth(int ship)", "find_berth"),
    ("a.cpp", "void Port::findBerth() {", "findBerth"),
    ("a.rb", "attr_reader :max_draught", "max_draught"),
    ("a.sh", 'echo "$PORT_DEPTH"', "PORT_DEPTH"),
    ("a.yaml", "max_draught: 3", "max_draught"),
    ("package.json", '"buildCharts": "node charts.js",', "buildCharts"),
]


@pytest.mark.parametrize(("path", "text", "name"), FOREIGN + OWN)
def test_a_definition_is_told_from_a_use(path, text, name):
    found = ownership.find_defined(path, text, text.split("\n"), {name})
    assert bool(found) == ((path, text, name) in OWN)


def test_a_dependency_that_is_no_longer_used_leaves_nothing_stale(shop):
    shop.write(LOGS, decision("Logs", "`rotate_logs` opens a `FileHandler` in `LOG_HOME`."))
    code = 'def rotate_logs():\n    logging.FileHandler(os.environ["LOG_HOME"])\n'
    shop.write("src/logs.py", code).commit()
    shop.write("src/logs.py", "def rotate_logs():\n    pass\n")
    assert [found["mention"] for found in shop.json("review", "--base", "HEAD")["stale"]] == ["LOG_HOME"]
    shop.commit()
    assert [found.mention for found in agent_notes.stale(shop.root).stale] == ["LOG_HOME"]


def test_a_name_whose_last_use_outlived_it_is_blamed_on_the_loss_of_its_definition(shop):
    shop.write("src/main.py", "from logs import rotate_logs\n").commit()
    commit = shop.write("src/logs.py", "").commit()
    shop.write("src/main.py", "").commit()
    assert [found.commit for found in agent_notes.stale(shop.root).stale] == [commit]
