// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-queue-rule-table.h"

#include "ns3/mrc-error.h"

#include <map>
#include <tuple>

namespace ns3::mrc
{

namespace
{

auto
Tie(const QueueRuleTable::Key& key)
{
    return std::tie(key.bitsPerSecond, key.roundTripShare, key.facesHost);
}

QueueRule
MakeScaledRule(const QueueRuleTable::Key& key, const QueueRuleTable::RuleMaker& makeRule)
{
    QueueRule rule = makeRule(Rate(key.bitsPerSecond), key.facesHost);
    if (!rule.sharesBuffer) // A shared buffer's thresholds do not depend on the round trip
    {
        rule.Scale(key.roundTripShare);
    }
    return rule;
}

} // namespace

bool
QueueRuleTable::Entry::operator<(const Entry& other) const
{
    return std::pair(Tie(key), rule.Tie()) < std::pair(Tie(other.key), other.rule.Tie());
}

std::shared_ptr<const QueueRuleTable::Entries>
QueueRuleTable::Share(Entries entries)
{
    // It is never destroyed, since a static object may hold a device until the program ends.
    static auto& copies = *new std::map<Entries, std::weak_ptr<const Entries>>;
    const auto [copy, isNew] = copies.try_emplace(std::move(entries));
    if (!isNew)
    {
        return copy->second.lock();
    }
    const auto forget = [position = copy](const Entries*) { copies.erase(position); };
    std::shared_ptr<const Entries> shared(&copy->first, forget);
    copy->second = shared;
    return shared;
}

uint8_t
QueueRuleTable::FindOrAdd(const Key& key, const RuleMaker& makeRule)
{
    for (std::size_t index = 0; index < m_entries->size(); ++index)
    {
        if (Tie(GetKey(index)) == Tie(key))
        {
            return index;
        }
    }
    if (m_entries->size() == CAPACITY)
    {
        ThrowInputError("the ports of one device can have at most 256 different rates");
    }
    Entries entries = *m_entries;
    entries.push_back({MakeScaledRule(key, makeRule), key});
    m_entries = Share(std::move(entries));
    return m_entries->size() - 1;
}

void
QueueRuleTable::RemakeAll(const RuleMaker& makeRule)
{
    Entries entries = *m_entries;
    for (Entry& entry : entries)
    {
        entry.rule = MakeScaledRule(entry.key, makeRule);
    }
    m_entries = Share(std::move(entries));
}

} // namespace ns3::mrc
