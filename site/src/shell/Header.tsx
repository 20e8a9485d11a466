import logo from "../logo.svg";
import { examples, openExample, showView } from "../session/examples";
import { chooseFiles } from "../session/files";
import { copy } from "../session/output";
import { currentSettings, settings, type View } from "../session/settings";
import { encodeLink } from "../session/share";
import { marks, module, objects } from "../session/state";
import { Button, Icon } from "../ui/controls";
import { Recent } from "./Recent";
import { toggleTheme } from "./theme";

const titles: Record<View, string> = {
  frames: "Frames",
  workbench: "Workbench",
  regions: "Regions",
  allocs: "Allocations",
  link: "Link",
  run: "Run",
};
const views = Object.keys(titles) as View[];

function share(): Promise<void> {
  const fragment = encodeLink(currentSettings(), module.value, objects.value);
  return copy(
    "the link",
    fragment.then((made) => new URL(made, location.href).href),
  );
}

function Examples() {
  return (
    <>
      <button type="button" class="button quiet" popovertarget="examples">
        Examples <Icon name="down" />
      </button>
      <div id="examples" class="menu" popover="auto">
        {views.map((view) => {
          const own = examples.filter((example) => example.view === view);
          return own.map((example, i) => (
            <>
              {i === 0 && <h2>{titles[view]}</h2>}
              <button type="button" popovertarget="examples" onClick={() => void openExample(example)}>
                {example.title}
              </button>
            </>
          ));
        })}
      </div>
    </>
  );
}

export function Header() {
  const show = (view: View) => {
    if (view !== settings.view.value) marks.value = undefined;
    void showView(view);
  };
  return (
    <header>
      <h1>
        <img src={logo} alt="" width="24" height="24" /> Tenon
      </h1>
      <nav aria-label="Views">
        {views.map((view) => (
          <button type="button" aria-current={view === settings.view.value ? "page" : undefined} onClick={() => show(view)}>
            {titles[view]}
          </button>
        ))}
      </nav>
      <div class="actions">
        <Examples />
        <Recent />
        <Button icon="open" kind="quiet" label="Open files" onClick={chooseFiles}>
          Open
        </Button>
        <Button icon="share" kind="quiet" label="Share a link" onClick={share}>
          Share
        </Button>
        <Button icon="theme" kind="quiet" label="Switch between light and dark" onClick={toggleTheme} />
      </div>
    </header>
  );
}
