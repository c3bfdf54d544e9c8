/**
 * For a button that changes what lies under the pointer. The second half of a double click
 * would otherwise act on whatever has taken its place, such as the next row or "Undo".
 */
export function firstClick(act: () => unknown): (event: MouseEvent) => void {
  return (event) => {
    if (event.detail <= 1) act();
  };
}
