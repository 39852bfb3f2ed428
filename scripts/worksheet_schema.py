"""Write the worksheet's JSON Schema again, after a change to the format."""

import json
from pathlib import Path

from gagast.translation import worksheet

schema = json.dumps(worksheet.Worksheet.model_json_schema(), indent=1, ensure_ascii=False)
Path(worksheet.__file__).with_name("worksheet.schema.json").write_text(schema + "\n", encoding="utf-8")
