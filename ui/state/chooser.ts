// The browser's file chooser, which only an input element can open.

/** app/FileInputs.tsx puts its elements here. */
export const filesInput: { current: HTMLInputElement | null } = { current: null };
export const folderInput: { current: HTMLInputElement | null } = { current: null };

export const chooseFiles = (): void => filesInput.current?.click();
export const chooseFolder = (): void => folderInput.current?.click();
