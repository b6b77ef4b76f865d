// The server's token for the turn that is on the screen. It changes whenever the turn does.
export const turnToken = () => document.getElementById("turn")?.dataset.token;
