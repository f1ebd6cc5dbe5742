/** "people.changePassword" becomes "People: change password". */
export function describeAction(action: string) {
  const words = action.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(".", ": ");
  return words.charAt(0).toUpperCase() + words.slice(1).replaceAll(".", " ");
}
