import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Pending } from "../parts/Pending";
import type { Exhibit, Showing, Source } from "../protocol";
import { useLoaded } from "../store/loading";
import { showPart } from "../store/stage";
import { t } from "../words";
import { Workbook } from "./grid/Workbook";
import { PagePairs } from "./pages/PagePairs";
import { Pages } from "./pages/Pages";
import { Lines, MailView, Paragraphs, PictureView, Plain } from "./Texts";

/** What is on screen stays until its next version is there. */
export function ExhibitView({ showing }: { showing: Showing }): JSX.Element {
  const name = JSON.stringify(showing);
  const [isWhole, setWhole] = useState(false);
  const load = async (): Promise<[Showing, Exhibit]> => [
    showing,
    (await showPart(showing, { type: "outline", is_whole: isWhole })).exhibit,
  ];
  const loaded = useLoaded(load, [name, isWhole]);
  if (!loaded || "failure" in loaded) {
    return (
      <div class="stage-note">
        <Pending loaded={loaded} />
      </div>
    );
  }
  const [shown, exhibit] = loaded.value;
  switch (exhibit.type) {
    case "grid":
      return <Workbook showing={shown} grid={exhibit.grid} onDrawn={() => exhibit.grid.is_start && setWhole(true)} />;
    case "pages":
      return <Pages showing={shown} {...exhibit} />;
    case "page_pairs":
      return <PagePairs showing={shown} {...exhibit} />;
    case "paragraphs":
      return <Paragraphs showing={shown} {...exhibit} />;
    case "lines":
      return <Lines {...exhibit} />;
    case "mail":
      return <MailView showing={shown} mail={exhibit.mail} />;
    case "picture":
      return <PictureView showing={shown} {...exhibit} />;
    case "plain":
      return <Plain showing={shown} view={exhibit.view} />;
    case "sides": {
      const side = (name: string, source: Source): JSX.Element => (
        <figure>
          <figcaption>{name}</figcaption>
          <ExhibitView showing={{ source, before: null, version: shown.version }} />
        </figure>
      );
      return (
        <div class="sides">
          {shown.before && side(t.undo.before, shown.before)}
          {side(t.undo.after, shown.source)}
        </div>
      );
    }
  }
}
