from django.db import migrations

from replays import search_index


class Migration(migrations.Migration):
    dependencies = [("replays", "0004_library")]
    operations = [migrations.RunPython(search_index.create, search_index.drop)]
