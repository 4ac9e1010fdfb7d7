// What the sections of the settings are made of.

import { type ReactNode, useId } from "react";

interface GroupProps {
  readonly title: string;
  readonly about?: string;
  readonly action?: ReactNode;
  readonly children: ReactNode;
}

export function Group({ title, about, action, children }: GroupProps): ReactNode {
  return (
    <section className="group" aria-label={title}>
      <header>
        <div>
          <h2>{title}</h2>
          {about && <p className="muted">{about}</p>}
        </div>
        {action}
      </header>
      <div className="card">{children}</div>
    </section>
  );
}

interface ItemProps {
  readonly label: ReactNode;
  readonly about?: ReactNode;
  readonly icon?: ReactNode;
  readonly children?: ReactNode;
}

export function Item({ label, about, icon, children }: ItemProps): ReactNode {
  return (
    <div className="item">
      {icon}
      <p>
        {label}
        {about && <small>{about}</small>}
      </p>
      {children}
    </div>
  );
}

interface OneOfProps<T> {
  readonly label: string;
  readonly about?: string;
  readonly choices: readonly T[];
  readonly nameOf: (choice: T) => string;
  readonly value: T;
  readonly onChange: (choice: T) => unknown;
}

export function OneOf<T extends string>({ label, about, choices, nameOf, value, onChange }: OneOfProps<T>): ReactNode {
  const name = useId();
  return (
    <Item label={label} about={about}>
      <div className="segments" role="radiogroup" aria-label={label}>
        {choices.map((choice) => (
          <label key={choice}>
            <input type="radio" name={name} checked={choice === value} onChange={() => onChange(choice)} />
            {nameOf(choice)}
          </label>
        ))}
      </div>
    </Item>
  );
}
